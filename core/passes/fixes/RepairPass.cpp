#include "core/passes/fixes/RepairPass.h"

#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/passes/PassSupport.h"
#include "core/passes/fixes/Repair.h"

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

class RepairPass : public PassWrapper<RepairPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RepairPass)

  explicit RepairPass(const Repair &repair) : repair_(repair) {
    if (!std::holds_alternative<Repair::ForModel>(repair.plan))
      ops_.emplace(*this, "ops",
                   llvm::cl::desc("The ids that a finding gives; by default, wherever it applies"));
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
    for (const func::FuncOp function : ir::subgraphsOf(module))
      repairFunction(function);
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
    next = mark->getNextNode();
    mark->erase();
    updateFunctionType(next->getParentOfType<func::FuncOp>());
    ir::recordStep(&getContext(), repair_.title, subject);
    return next;
  }

  const Repair &repair_;
  std::optional<ListOption<uint32_t>> ops_;
  DenseSet<uint64_t> chosen_;
};

} // namespace

std::vector<PassAllocatorFunction> repairPassFactories() {
  std::vector<PassAllocatorFunction> factories;
  for (const Repair *repair :
       {&correctAxis,       &recoverScale,         &correctZeroPoint, &reencodeBias,
        &widenWeightScales, &reencodeWeights,      &matchScales,      &shareUnionRange,
        &setFixedRange,     &raiseOutputScale,     &matchTypes,       &shiftToInt8,
        &mergeCasts,        &concatenateInFloat,   &splitOutput,      &clampMask,
        &rebindSignatures,  &dropBrokenSignatures, &inlineBuffers,    &pinShapes,
        &updateVersions})
    factories.emplace_back([repair] { return std::make_unique<RepairPass>(*repair); });
  return factories;
}

} // namespace quantlens::passes::fixes
