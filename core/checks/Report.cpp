#include "core/checks/Report.h"

#include "core/checks/Catalog.h"
#include "core/ir/OpId.h"
#include "core/ir/TensorInfo.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace quantlens::checks {
using namespace mlir;
using snapshot::Finding;
using snapshot::Fix;

namespace {

/// So many equal findings are still listed one by one.
constexpr size_t mostApart = 3;

std::pair<snapshot::NodeId, unsigned> keyOf(Value tensor) {
  const auto result = dyn_cast<OpResult>(tensor);
  return {ir::idOf(tensor.getLoc()).self, result ? result.getResultNumber() : 0};
}

/// A recipe can change its precision and its range.
bool takesRules(const OpView &op) {
  return op.facts->int8 == ir::Support::Runs;
}

Fix combinedFix(ArrayRef<Draft *> drafts, size_t index) {
  const Draft::Offer &first = drafts.front()->offers[index];
  Fix fix = first.fix;
  fix.rules.clear();
  llvm::SetVector<uint32_t> ids;
  std::set<std::string> tensors;
  for (const Draft *draft : drafts) {
    const Draft::Offer &offer = draft->offers[index];
    llvm::append_range(fix.rules, offer.fix.rules);
    fix.changesResults |= offer.fix.changesResults;
    fix.changesInterface |= offer.fix.changesInterface;
    if (offer.id != 0 && ids.insert(offer.id))
      tensors.insert(offer.subject ? draft->report->lastingNameOf(offer.subject) : "");
  }
  if (first.repair) {
    fix.pipeline = first.repair->name.str();
    // A place without a name is reached by repairing everywhere.
    if (tensors.contains(""))
      tensors.clear();
    fix.repair = {fix.pipeline, {tensors.begin(), tensors.end()}};
  }
  if (!ids.empty())
    fix.pipeline += formatted("{{ops={0:$[,]}}", llvm::make_range(ids.begin(), ids.end()));
  return fix;
}

Finding merged(ArrayRef<Draft *> drafts) {
  Finding finding = drafts.front()->finding;
  llvm::SetVector<snapshot::NodeId> nodes(llvm::from_range, finding.nodes);
  for (const Draft *draft : drafts.drop_front()) {
    nodes.insert_range(draft->finding.nodes);
    finding.places.push_back(draft->finding.places.front());
  }
  finding.nodes.assign(nodes.begin(), nodes.end());
  if (drafts.size() > 1)
    finding.message += formatted(" The same goes for {0} more.", drafts.size() - 1);
  if (drafts.front()->isAlwaysMerged) {
    finding.places.resize(1);
    finding.places.front().message = finding.message;
  }
  for (size_t index = 0; index < drafts.front()->offers.size(); ++index)
    finding.fixes.push_back(combinedFix(drafts, index));
  return finding;
}

std::string likenessOf(const Draft &draft) {
  std::string key = formatted("{0} {1} {2}", draft.finding.id, draft.finding.reason,
                              static_cast<int>(draft.finding.severity));
  for (const Draft::Offer &offer : draft.offers)
    key += (offer.fix.needsChoice ? "?" : "!") + offer.fix.title;
  return key;
}

/// The lowest is listed first: the severity, the SQNR that the fault leaves, and how far it is a
/// symptom of other findings.
using Standing = std::tuple<Severity, double, int>;

Standing standingOf(const Draft *draft) {
  const Finding &finding = draft->finding;
  // Every figure rests on the samples.
  if (finding.id == "suspect-samples")
    return {finding.severity, -snapshot::highestSqnrDb, -1};
  // Errors stay in graph order, in which they are repaired.
  if (finding.severity == Severity::Error || !costsAccuracy(finding))
    return {finding.severity, INFINITY, 0};
  SmallVector<Value> harmed;
  if (draft->op)
    llvm::append_range(harmed, draft->op->getResults());
  // Its inputs may be stored with its wide scale already.
  if (finding.id == "concat-range-mismatch")
    for (const Value operand : draft->op->getOperands())
      if (const Value origin = analysis::originOf(operand);
          ir::paramsOf(origin) == ir::paramsOf(draft->tensor))
        harmed.push_back(origin);
  double sqnrDb = snapshot::highestSqnrDb;
  for (const Value tensor : harmed)
    if (const snapshot::LayerError *layer = draft->report->layerOf(tensor))
      sqnrDb = std::min(sqnrDb, layer->worstLocalSqnrDb());
  return {finding.severity, sqnrDb,
          finding.id == "high-error-op" ? 2 : static_cast<int>(finding.id == "range-underused")};
}

} // namespace

bool costsAccuracy(const Finding &finding) {
  const Concern concern = descriptionOf(finding.id).concern;
  return concern == Concern::Accuracy || concern == Concern::Samples;
}

Fix *Draft::offer(const fixes::Repair &repair) {
  using fixes::Repair;
  uint32_t id = 0;
  Value subject;
  if (const auto *forOp = std::get_if<Repair::ForOp>(&repair.plan)) {
    if (!op || !(*forOp)(OpView(op)))
      return nullptr;
    id = ir::idOf(op->getLoc()).self;
    subject = op->getNumResults() > 0 ? op->getResult(0) : nullptr;
  } else if (const auto *forTensor = std::get_if<Repair::ForTensor>(&repair.plan)) {
    if (!(*forTensor)(TensorView(tensor)))
      return nullptr;
    id = keyOf(tensor).first;
    subject = tensor;
  } else if (!report->applies(std::get<Repair::ForModel>(repair.plan))) {
    return nullptr;
  }
  offers.push_back({{.title = repair.title.str(),
                     .needsChoice = repair.needsChoice,
                     .changesResults = repair.changesResults,
                     .changesInterface = repair.changesInterface},
                    &repair,
                    id,
                    subject});
  return &offers.back().fix;
}

Draft &Draft::offer(std::string title, std::vector<recipe::Rule> rules) {
  offers.push_back({{.title = std::move(title),
                     .rules = std::move(rules),
                     .needsChoice = true,
                     .changesResults = true}});
  return *this;
}

Draft &Draft::advise(std::string text) {
  finding.advice = std::move(text);
  return *this;
}

Draft &Draft::rank(double value) {
  badness = value;
  return *this;
}

Draft &Draft::together() {
  isAlwaysMerged = true;
  return *this;
}

Report::Report(ModuleOp module, const Circumstances &circumstances)
    : module_(module), circumstances_(circumstances) {
  if (circumstances.comparison)
    for (const snapshot::LayerError &layer : circumstances.comparison->layers)
      layers_[layer.node].push_back(&layer);
  if (ModuleOp calibrated = circumstances.calibrated)
    calibrated.walk([&](ir::quantfork::StatsOp stats) {
      calibrated_[keyOf(stats.getInput())] = stats.range();
    });
}

Draft &Report::add(const char *id, std::string reason, Severity severity, Operation *op,
                   Value tensor, std::string message) {
  Finding finding{
      .id = std::string(descriptionOf(id).id), .severity = severity, .reason = std::move(reason)};
  const bool isInput = !op && tensor && isa<BlockArgument>(tensor);
  if (op || isInput) {
    finding.nodes = {ir::idOf(op ? op->getLoc() : tensor.getLoc()).self};
    finding.op = op ? printable(ir::displayName(op)) : "INPUT";
  }
  finding.tensor = tensor ? nameOf(tensor) : "";
  finding.message = std::move(message);
  finding.places = {{finding.nodes.empty() ? 0 : finding.nodes.front(), finding.op, finding.tensor,
                     finding.message}};
  return drafts_.emplace_back(Draft{this, op, tensor, std::move(finding)});
}

void Report::skip(const char *id, std::string reason) {
  skipped_.push_back({id, std::move(reason)});
}

const Report::Names &Report::namesAround(Value tensor) {
  auto function = tensor.getParentRegion()->getParentOfType<func::FuncOp>();
  std::unique_ptr<Names> &names = names_[function];
  if (!names)
    names = std::make_unique<Names>(function);
  return *names;
}

std::string Report::nameOf(Value tensor) {
  const ir::TensorTable &table = namesAround(tensor).table;
  return table.indexOf(tensor) < 0 ? "" : printable(table.nameOf(tensor));
}

std::string Report::quoted(Value tensor) {
  constexpr size_t longest = 60;
  const std::string name = nameOf(tensor);
  if (name.empty())
    return formatted("#{0}", namesAround(tensor).table.indexOf(tensor));
  if (name.size() <= longest)
    return "'" + name + "'";
  // Converters put what tells two names apart at the end.
  const auto continuesLetter = [](char byte) { return (byte & 0xC0) == 0x80; };
  return "'…" + StringRef(name).take_back(longest).drop_while(continuesLetter).str() + "'";
}

std::string Report::lastingNameOf(Value tensor) {
  return namesAround(tensor).lasting[tensor];
}

recipe::Rule Report::ruleFor(Value tensor) {
  const std::string name = lastingNameOf(tensor);
  return {.text = name.empty() ? formatted("#{0}", keyOf(tensor).first) : name};
}

std::vector<recipe::Rule> Report::rulesFor(ArrayRef<Operation *> ops, recipe::Precision precision) {
  std::vector<recipe::Rule> rules;
  for (Operation *op : ops)
    if (op->getNumResults() > 0 && !isa<ir::QuantizeLike, ir::DequantizeLike>(op))
      rules.emplace_back(ruleFor(op->getResult(0))).precision = precision;
  return rules;
}

void Report::offerWider(Draft &draft, const OpView &op) {
  if (takesRules(op) && op.facts->int16 == ir::Support::Runs && op.result().is(ElementType::Int8))
    draft.offer("Run it in int16", rulesFor(op.op, recipe::Precision::Int16));
  offerFloat(draft, op);
}

void Report::offerFloat(Draft &draft, const OpView &op) {
  if (takesRules(op) && op.result().isNarrowInteger() &&
      !isFor(snapshot::Target::Kind::IntegerAccelerator))
    draft.offer("Run it in float", rulesFor(op.op, recipe::Precision::Float));
}

void Report::offerRange(Draft &draft, std::string title, Value tensor, quant::Range range) {
  if (Operation *producer = analysis::originOf(tensor).getDefiningOp();
      producer && ir::paramsOf(analysis::originOf(tensor)) && !takesRules(OpView(producer)))
    return;
  recipe::Rule rule = ruleFor(tensor);
  rule.range = range;
  if (range.min < range.max && std::isfinite(range.max - range.min))
    draft.offer(std::move(title), {std::move(rule)});
}

const snapshot::LayerError *Report::layerOf(Value tensor) {
  const auto found = layers_.find(keyOf(tensor).first);
  if (found == layers_.end())
    return nullptr;
  if (!tensor.getDefiningOp() || tensor.getDefiningOp()->getNumResults() == 1)
    return found->second.front();
  const std::string name = nameOf(tensor);
  const auto *layer =
      llvm::find_if(found->second, [&](auto *entry) { return entry->name == name; });
  return layer == found->second.end() ? nullptr : *layer;
}

std::optional<quant::Range> Report::calibratedRangeOf(Value tensor) {
  const auto found = calibrated_.find(keyOf(analysis::originOf(tensor)));
  return found == calibrated_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<analysis::WeightSums> Report::weightSumsOf(const TensorView &weights, int axis) {
  const auto [known, isNew] = weightSums_.try_emplace({weights.value, axis});
  if (isNew)
    known->second = analysis::weightSumsOf(weights, axis);
  return known->second;
}

bool Report::applies(fixes::Repair::ForModel plan) {
  const auto [known, isNew] = applicable_.try_emplace(plan);
  if (isNew)
    known->second = static_cast<bool>(plan(module_));
  return known->second;
}

snapshot::Findings Report::finish() {
  llvm::MapVector<std::string, std::vector<Draft *>, std::map<std::string, unsigned>> groups;
  for (Draft &draft : drafts_)
    groups[likenessOf(draft)].push_back(&draft);

  std::multimap<Standing, Finding> found;
  auto add = [&](ArrayRef<Draft *> drafts) {
    found.emplace(std::ranges::min(llvm::map_to_vector(drafts, standingOf)), merged(drafts));
  };
  for (std::vector<Draft *> &group : llvm::make_second_range(groups)) {
    if (group.front()->badness)
      std::ranges::sort(group, std::greater(), &Draft::badness);
    size_t apart = group.size();
    if (group.front()->isAlwaysMerged || group.size() > mostApart)
      apart = group.front()->badness ? mostApart : 0;
    for (size_t index = 0; index < apart; ++index)
      add(group[index]);
    if (apart < group.size())
      add(ArrayRef(group).drop_front(apart));
  }
  snapshot::Findings result;
  for (Finding &finding : llvm::make_second_range(found))
    result.found.push_back(std::move(finding));
  result.notChecked = std::move(skipped_);
  result.isFromRandomInputs =
      circumstances_.comparison && circumstances_.comparison->isFromRandomInputs;
  return result;
}

std::string number(double value) {
  return formatNumber(value, 4);
}

std::string paramsText(const TensorView &tensor) {
  return snapshot::describe(*tensor.params);
}

std::string inChannel(const TensorView &tensor, size_t channel) {
  return tensor.params && tensor.params->axis ? formatted(" in channel {0}", channel) : "";
}

} // namespace quantlens::checks
