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

  /// Null for what is no large, finite weight.
  ir::QuantizedType typeOf(OpOperand &operand, const ir::OpFacts &facts) const {
    const std::optional<ir::FloatConstant> weights =
        ir::contains(facts.weights, operand.getOperandNumber()) ? ir::floatConstantOf(operand.get())
                                                                : std::nullopt;
    Operation *op = operand.getOwner();
    const int64_t fewest = marks::precisionOf(op) ? 1 : std::max<int64_t>(minElements, 1);
    if (!weights || isMarkedToStayFloat(op) || std::ssize(weights->tensor().values) < fewest ||
        quant::firstUnbounded(weights->tensor().values))
      return nullptr;
    std::optional<int32_t> axis;
    if (marks::hasPerAxisWeights(op, perChannel) && facts.weightAxis >= 0 &&
        facts.weightAxis < std::ssize(weights->shape))
      axis = facts.weightAxis;
    return ir::quantizedTypeOf(quant::paramsForConstant(weights->tensor(),
                                                        quant::Storage::of(weightBits, true, true),
                                                        axis),
                               operand.get().getContext());
  }

  void prepare(func::FuncOp function) {
    requireWeightBits(weightBits);
    expandStoredConstants(function);
    DenseMap<std::pair<Value, Type>, Value> pairs;
    for (Operation &op : function.getOps()) {
      const ir::OpFacts *facts = ir::factsOf(&op);
      for (OpOperand &operand : op.getOpOperands()) {
        const ir::QuantizedType type = facts ? typeOf(operand, *facts) : nullptr;
        if (!type)
          continue;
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
