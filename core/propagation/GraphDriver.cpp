#include "core/propagation/GraphDriver.h"

#include "core/ir/Constants.h"
#include "core/propagation/InsertCasts.h"
#include "core/propagation/Rules.h"

namespace quantlens::propagation {
using namespace mlir;

static void declarePorts(StateStore &store, Operation *op) {
  auto declare = [&](Port port, Value quantized) {
    if (!ir::isFloat32(port.value().getType()))
      return;
    store.declare(port, /*isPrivate=*/ir::constantAttrOf(port.value()) != nullptr);
    if (!quantized)
      return;
    const auto quantize = quantized.getDefiningOp<ir::QuantizeLike>();
    store.seed(port, ir::quantizedTypeOf(quantized.getType()),
               quantize && ir::isVolatile(quantize) ? Rule::Calibrated : Rule::Given);
  };
  for (OpOperand &operand : op->getOpOperands())
    declare(Port::operand(op, operand.getOperandNumber()), ir::dequantizedFrom(operand.get()));
  for (const OpResult result : op->getResults()) {
    ir::QuantizeLike quantize = ir::soleQuantizerOf(result);
    declare(Port::result(op, result.getResultNumber()), quantize ? quantize.output() : nullptr);
  }
}

void propagateOverGraph(func::FuncOp function, const GraphOptions &options, Trace &trace) {
  StateStore store(trace);
  DenseMap<Operation *, const ir::OpFacts *> constraints;
  for (Operation &op : function.getOps()) {
    if (const ir::OpFacts *facts = options.constraintsOf(&op)) {
      constraints[&op] = facts;
      declarePorts(store, &op);
      store.schedule(&op);
    }
  }
  store.drain([&](Operation *op) {
    RuleOptions forOp{options.isSigned, options.activationBits, options.perAxisWeights,
                      options.floatScales};
    if (options.adjustForOp)
      options.adjustForOp(op, forOp);
    return Rules(store, forOp, function.getContext())
        .apply(op, *constraints.at(op), options.infersTypes);
  });
  insertCasts(store, options.spelling);
}

} // namespace quantlens::propagation
