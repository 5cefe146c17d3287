#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/Steps.h"
#include "core/passes/Marks.h"
#include "core/passes/PassSupport.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/Quantizable.h"

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_PREPAREDYNAMICRANGEPASS
#include "core/passes/Passes.h.inc"

namespace {

struct PrepareDynamicRange : impl::PrepareDynamicRangePassBase<PrepareDynamicRange> {
  using PrepareDynamicRangePassBase::PrepareDynamicRangePassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { prepare(getOperation()); })))
      signalPassFailure();
  }

  /// All of the op's weights if one is large, or none: a hybrid kernel takes no mixture.
  SmallVector<OpOperand *> weightsToQuantize(Operation *op) const {
    const SmallVector<OpOperand *> weights = weightsOf(op);
    int64_t most = 0;
    for (OpOperand *operand : weights) {
      const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(operand->get());
      if (!constant || quant::firstUnbounded(constant->tensor().values))
        return {};
      most = std::max(most, std::ssize(constant->tensor().values));
    }
    const int64_t fewest = marks::precisionOf(op) ? 1 : std::max<int64_t>(minElements, 1);
    return most < fewest || isMarkedToStayFloat(op) ? SmallVector<OpOperand *>() : weights;
  }

  ir::QuantizedType typeOf(OpOperand &operand) const {
    Operation *op = operand.getOwner();
    const int weightAxis = ir::factsOf(op)->weightAxis;
    const ir::FloatConstant weights = *ir::floatConstantOf(operand.get());
    std::optional<int32_t> axis;
    if (marks::hasPerAxisWeights(op, perChannel) && weightAxis >= 0 &&
        weightAxis < std::ssize(weights.shape))
      axis = weightAxis;
    return ir::quantizedTypeOf(quant::paramsForConstant(weights.tensor(),
                                                        quant::Storage::of(weightBits, true, true),
                                                        axis),
                               op->getContext());
  }

  void prepare(func::FuncOp function) {
    requireWeightBits(weightBits);
    expandStoredConstants(function);
    DenseMap<std::pair<Value, Type>, Value> pairs;
    for (Operation &op : function.getOps()) {
      Environment::of(&getContext()).job.throwIfCancelled();
      const SmallVector<OpOperand *> weights = weightsToQuantize(&op);
      for (OpOperand &operand : llvm::make_pointee_range(weights)) {
        const ir::QuantizedType type = typeOf(operand);
        Value &real = pairs[{operand.get(), type}];
        if (!real) {
          OpBuilder builder(&op);
          const Location origin = operand.get().getLoc();
          const Value stored =
              ir::createQuantize(builder, ir::CastSpelling::Tfl, origin, operand.get(), type);
          // Not volatile: the point is to store the integers, even if no op absorbs them.
          stored.getDefiningOp()->removeAttr(ir::attr::isVolatile);
          real = ir::createDequantize(builder, ir::CastSpelling::Tfl, origin, stored);
        }
        operand.set(real);
        ir::recordStep(&getContext(), "quantize weights", {op.getLoc(), real.getLoc()});
      }
    }
  }
};

} // namespace
} // namespace quantlens::passes
