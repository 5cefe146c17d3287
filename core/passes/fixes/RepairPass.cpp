#include "core/passes/fixes/RepairPass.h"

#include "core/ir/Constants.h"
#include "core/ir/LastingNames.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/fixes/Repair.h"
#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "core/support/Error.h"
#include "core/support/NearestNames.h"
#include "core/support/Text.h"

#include <map>

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

constexpr std::array allRepairs = {&correctAxis,      &recoverScale,       &correctZeroPoint,
                                   &reencodeBias,     &widenWeightScales,  &reencodeWeights,
                                   &matchScales,      &shareUnionRange,    &setFixedRange,
                                   &raiseOutputScale, &matchTypes,         &shiftToInt8,
                                   &mergeCasts,       &concatenateInFloat, &splitOutput,
                                   &clampMask,        &rebindSignatures,   &dropBrokenSignatures,
                                   &inlineBuffers,    &pinShapes,          &updateVersions};

/// Of the ops that give these tensors, and of their casts.
std::vector<uint32_t> idsOf(ArrayRef<std::string> tensors, ModuleOp module) {
  // The ops that the passes just before have made have none yet.
  ir::assignIds(module);
  std::map<std::string, std::vector<uint32_t>> byName;
  for (const func::FuncOp function : ir::subgraphsOf(module)) {
    const ir::LastingNames names(function);
    ir::forEachValue(function, [&](Value value) {
      const uint32_t id = ir::idOf(value.getLoc()).self;
      byName[names[value]].push_back(id);
      if (const ir::tfl::TensorInfoAttr info = ir::infoOf(value))
        byName[formatted("{0}#{1}", printable(info.getName()), info.getIndex())].push_back(id);
    });
  }
  byName.erase("");
  std::vector<uint32_t> ids;
  for (const std::string &tensor : tensors) {
    const auto found = byName.find(printable(tensor));
    if (found == byName.end()) {
      const auto known = llvm::make_first_range(byName);
      fail("there is no tensor '{0}'{1}", printable(tensor),
           offerNearest(tensor, std::vector<StringRef>(known.begin(), known.end())));
    }
    llvm::append_range(ids, found->second);
  }
  return ids;
}

class RepairPass : public PassWrapper<RepairPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RepairPass)

  explicit RepairPass(const Repair &repair) : repair_(repair) {
    if (std::holds_alternative<Repair::ForModel>(repair.plan))
      return;
    ops_.emplace(*this, "ops",
                 llvm::cl::desc("The ids that a finding gives; by default, wherever it applies"));
    tensors_.emplace(*this, "tensors", llvm::cl::desc("Or a JSON list of tensors' names"));
  }
  RepairPass(const RepairPass &other) : RepairPass(other.repair_) {}

  StringRef getArgument() const override { return repair_.name; }
  StringRef getDescription() const override { return repair_.title; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<Environment>();
  }

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { repairModel(getOperation()); })))
      signalPassFailure();
  }

private:
  void repairModel(ModuleOp module) {
    if (const auto *forModel = std::get_if<Repair::ForModel>(&repair_.plan)) {
      if (const Edit edit = (*forModel)(module))
        edit();
      return;
    }
    chosen_ = {ops_->begin(), ops_->end()};
    recipe::Repair named{repair_.name.str()};
    if (!tensors_->empty())
      named.tensors =
          concerning("tensors", [&] { return recipe::parseTensors(tensors_->getValue()); });
    const std::string subject = formatted("the repair \"{0}\"", describe(named));
    if (!named.tensors.empty())
      concerning(subject, [&] { chosen_.insert_range(idsOf(named.tensors, module)); });
    hasEdited_ = false;
    for (const func::FuncOp function : ir::subgraphsOf(module))
      repairFunction(function);
    if (!named.tensors.empty() && !hasEdited_)
      emitWarning(module.getLoc()) << subject << " changes nothing: its fault is not there";
  }

  void repairFunction(func::FuncOp function) {
    const auto *forTensor = std::get_if<Repair::ForTensor>(&repair_.plan);
    Operation *next = &function.front().front();
    for (const Value input : function.getArguments())
      if (forTensor && isChosen(input.getLoc()))
        next = apply((*forTensor)(analysis::TensorView(input)), input.getLoc(), next);
    while (!next->hasTrait<OpTrait::IsTerminator>()) {
      Operation *op = std::exchange(next, next->getNextNode());
      const Location location = op->getLoc();
      if (!isChosen(location))
        continue;
      if (!forTensor && ir::isOperator(op))
        next = apply(std::get<Repair::ForOp>(repair_.plan)(analysis::OpView(op)), location, next);
      for (unsigned index = 0, count = forTensor ? op->getNumResults() : 0; index < count; ++index)
        next = apply((*forTensor)(analysis::TensorView(op->getResult(index))), location, next);
    }
  }

  bool isChosen(Location location) const {
    return chosen_.empty() || chosen_.contains(ir::idOf(location).self);
  }

  /// Returns the op to go on with, as the edit may erase `next`.
  Operation *apply(const Edit &edit, Location subject, Operation *next) {
    if (!edit)
      return next;
    OpBuilder builder(next);
    Operation *mark = ir::tfl::NoValueOp::create(builder, subject, builder.getNoneType(), true);
    edit();
    hasEdited_ = true;
    next = mark->getNextNode();
    mark->erase();
    updateFunctionType(next->getParentOfType<func::FuncOp>());
    ir::recordStep(&getContext(), repair_.title, subject);
    return next;
  }

  const Repair &repair_;
  std::optional<ListOption<uint32_t>> ops_;
  std::optional<Option<std::string>> tensors_;
  DenseSet<uint64_t> chosen_;
  bool hasEdited_ = false;
};

} // namespace

std::vector<PassAllocatorFunction> repairPassFactories() {
  std::vector<PassAllocatorFunction> factories;
  factories.reserve(allRepairs.size());
  for (const Repair *repair : allRepairs)
    factories.emplace_back([repair] { return std::make_unique<RepairPass>(*repair); });
  return factories;
}

std::string titleOf(const recipe::Repair &repair) {
  std::vector<StringRef> names;
  for (const Repair *known : allRepairs) {
    names.push_back(known->name);
    if (known->name != repair.pass)
      continue;
    if (!repair.tensors.empty() && std::holds_alternative<Repair::ForModel>(known->plan))
      fail("the repair {0} is for the whole model, so it takes no tensors", known->name);
    return known->title.str();
  }
  fail("there is no repair '{0}'{1}", printable(repair.pass), offerNearest(repair.pass, names));
}

} // namespace quantlens::passes::fixes
