#include "core/snapshot/ExportSummary.h"

#include "core/snapshot/Comparison.h"
#include "core/snapshot/Describe.h"
#include "core/snapshot/Targets.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <deque>
#include <set>

namespace quantlens::snapshot {
namespace {
using Side = PortChange::Side;

/// The first graph under an empty key, and each other one under its first signature's.
std::map<std::string, Index> entrancesOf(const Snapshot &model) {
  std::map<std::string, Index> entrances = {{"", 0}};
  std::set<Index> listed = {none, 0};
  for (const Signature &signature : model.signatures)
    if (listed.insert(signature.graph).second)
      entrances.emplace(signature.key, signature.graph);
  return entrances;
}

std::vector<Side> sidesOf(const Snapshot &model, Index graph, bool ofInputs) {
  const Signature interface = interfaceOf(model, graph);
  std::vector<Side> sides;
  for (const Signature::Binding &binding : ofInputs ? interface.inputs : interface.outputs)
    sides.push_back({sides.size(), model.graphs[graph].tensors[binding.tensor]});
  return sides;
}

/// By name, and equal names in their order.
void pairUp(const std::vector<Side> &before, const std::vector<Side> &after, const PortChange &kind,
            std::vector<PortChange> &ports) {
  std::map<std::string_view, std::deque<const Side *>> unpaired;
  for (const Side &side : before)
    unpaired[side.tensor.name].push_back(&side);
  for (const Side &side : after) {
    ports.emplace_back(kind).after = side;
    if (std::deque<const Side *> &earlier = unpaired[side.tensor.name]; !earlier.empty()) {
      ports.back().before = *earlier.front();
      earlier.pop_front();
    }
  }
  for (const auto &[name, sides] : unpaired)
    for (const Side *side : sides)
      ports.emplace_back(kind).before = *side;
}

/// An app copies this number, so it must give the same float32.
std::string exactly(double scale) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(scale)).ptr};
}

bool isPerTensor(const Tensor &tensor) {
  return tensor.params && tensor.params->scales.size() == 1 &&
         tensor.params->zeroPoints.size() == 1;
}

std::string encodingOf(const Tensor &tensor) {
  if (isPerTensor(tensor))
    return formatted(", scale {0}, zero point {1}", exactly(tensor.params->scales[0]),
                     tensor.params->zeroPoints[0]);
  return tensor.params ? ", " + describe(*tensor.params) : "";
}

bool isEncodedAlike(const Tensor &first, const Tensor &second) {
  return first.type == second.type && encodingOf(first) == encodingOf(second);
}

std::string conversionOf(const Tensor &tensor, bool isInput) {
  if (!isPerTensor(tensor))
    return formatted("{0} it as {1}.", isInput ? "Feed" : "Read", nameOf(tensor.type));
  const int64_t zero = tensor.params->zeroPoints[0];
  const auto plus = [](int64_t number) {
    return number == 0 ? "" : formatted(" {0} {1}", number < 0 ? "-" : "+", std::abs(number));
  };
  const std::string scale = exactly(tensor.params->scales[0]);
  if (isInput)
    return formatted("Feed it round(value / {0}){1}, clamped to {2}.", scale, plus(zero),
                     nameOf(tensor.type));
  return formatted("Read it as {0} * {1}.", zero == 0 ? "stored" : "(stored" + plus(-zero) + ")",
                   scale);
}

} // namespace

bool PortChange::isChanged() const {
  return !before || !after || before->position != after->position ||
         before->tensor.shape != after->tensor.shape ||
         !isEncodedAlike(before->tensor, after->tensor);
}

bool ExportSummary::changesInterface() const {
  return before && std::ranges::any_of(ports, &PortChange::isChanged);
}

size_t ExportSummary::errorCount() const {
  size_t count = 0;
  for (const Finding &finding : errors)
    count += finding.places.size();
  return count;
}

Overview overviewOf(const Snapshot &model) {
  Overview overview{.ops = model.totals.ops};
  for (const Graph &graph : model.graphs) {
    for (const Node &node : graph.nodes) {
      overview.casts += isCast(node.kind);
      if (node.kind != NodeKind::Op)
        continue;
      ++overview.precisions[std::string(nameOf(node.precision))];
      if (node.type.starts_with("Flex"))
        ++overview.flexOps[node.type];
      else if (std::ranges::count(node.options, "custom_code", &Property::name) > 0)
        ++overview.customOps[node.type];
    }
  }
  return overview;
}

Signature interfaceOf(const Snapshot &model, Index graph) {
  Signature interface{"", graph, {}, {}};
  for (const Node &node : model.graphs[graph].nodes) {
    if (node.kind == NodeKind::Input && !node.outputs.empty())
      interface.inputs.push_back({node.name, node.outputs.front()});
    else if (node.kind == NodeKind::Output)
      interface.outputs.push_back({node.name, node.inputs.front().tensor});
  }
  return interface;
}

std::vector<PortChange> comparePorts(const Snapshot *before, const Snapshot &after) {
  const std::map<std::string, Index> earlier =
      before ? entrancesOf(*before) : std::map<std::string, Index>();
  std::vector<PortChange> ports;
  for (const auto &[key, graph] : entrancesOf(after))
    for (const bool isInput : {true, false})
      pairUp(earlier.contains(key) ? sidesOf(*before, earlier.at(key), isInput)
                                   : std::vector<Side>(),
             sidesOf(after, graph, isInput), {isInput, key}, ports);
  return ports;
}

std::string describe(const Counts &counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[name, count] : counts)
    parts.push_back(formatted("{0:N} {1}", count, name));
  return parts.empty() ? "none" : llvm::join(parts, ", ");
}

std::string describe(const Overview &overview) {
  std::string line = formatCount(overview.ops, "op");
  if (!overview.precisions.empty())
    line += ", " + describe(overview.precisions);
  return overview.casts == 0 ? line : line + ", " + formatCount(overview.casts, "cast");
}

std::string describe(const Side &side) {
  return formatted("{0} {1}{2}", nameOf(side.tensor.type), describeShape(side.tensor),
                   encodingOf(side.tensor));
}

std::string adviceFor(const PortChange &port) {
  const char *role = port.isInput ? "input" : "output";
  if (!port.after)
    return "It is gone.";
  const Tensor &now = port.after->tensor;
  std::vector<std::string> advice;
  if (!port.before)
    advice.push_back(formatted("It is new, as {0} {1}.", role, port.after->position));
  else if (port.before->position != port.after->position)
    advice.push_back(formatted("It is now {0} {1}, and was {2}.", role, port.after->position,
                               port.before->position));
  if (port.before && port.before->tensor.shape != now.shape)
    advice.emplace_back("It has another shape.");
  if (port.before ? !isEncodedAlike(port.before->tensor, now) : now.params.has_value())
    advice.push_back(conversionOf(now, port.isInput));
  return llvm::join(advice, " ");
}

std::string describeErrors(const ExportSummary &summary) {
  if (!summary.checkFault.empty())
    return "the checks could not run: " + summary.checkFault;
  return (summary.errors.empty() ? "no errors" : formatCount(summary.errorCount(), "error")) +
         (summary.target == Target() ? "" : " for " + titleOf(summary.target));
}

std::string describeOutputError(const ExportSummary &summary) {
  const double sqnrDb = *summary.outputSqnrDb;
  return formatted("{0}{1}{2}", sqnrDb >= highestSqnrDb ? "exact" : formatted("{0:F1} dB", sqnrDb),
                   summary.isAgainstTwin ? " against its dequantized twin" : "",
                   summary.isFromRandomInputs ? " on random inputs" : "");
}

} // namespace quantlens::snapshot
