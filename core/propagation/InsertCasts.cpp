#include "core/propagation/InsertCasts.h"

#include "core/ir/Constants.h"
#include "core/ir/Steps.h"
#include "core/support/CancelPoint.h"

namespace quantlens::propagation {
using namespace mlir;
using ir::QuantizedType;

/// The runtime's QUANTIZE cannot do that, so such a requantize goes by way of float.
static bool widens(Type from, Type to) {
  return ir::quantizedTypeOf(from).getStorageTypeIntegralWidth() == 8 &&
         ir::quantizedTypeOf(to).getStorageTypeIntegralWidth() == 16;
}

Value CastInserter::pairOn(Value value, QuantizedType type) {
  Value &real = pairs_[value][type];
  if (!real) {
    OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    const Value quantized = ir::createQuantize(builder, spelling_, value.getLoc(), value, type);
    real = ir::createDequantize(builder, spelling_, value.getLoc(), quantized);
  }
  return real;
}

void CastInserter::giveOperand(OpOperand &operand, QuantizedType type) {
  const Value before = operand.get();
  const Value quantized = ir::dequantizedFrom(before);
  if (quantized && ir::quantizedTypeOf(quantized.getType()) == type)
    return;
  const Value real =
      pairOn(quantized && !widens(quantized.getType(), type) ? quantized : before, type);
  operand.set(real);
  if (quantized && before.use_empty()) {
    if (auto quantize = quantized.getDefiningOp<ir::QuantizeLike>())
      pairs_[quantize.input()].erase(ir::quantizedTypeOf(quantized.getType()));
    before.getDefiningOp()->erase();
  }
  ir::recordStep(type.getContext(), quantized ? "requantize on output" : "insert pair",
                 {operand.getOwner()->getLoc(), ir::dequantizedFrom(real).getLoc(), real.getLoc()});
}

void CastInserter::giveResult(Value result, QuantizedType type) {
  ir::QuantizeLike existing = ir::soleQuantizerOf(result);
  if (!existing) {
    Value real = pairOn(result, type);
    result.replaceAllUsesExcept(real, ir::dequantizedFrom(real).getDefiningOp());
    ir::recordStep(type.getContext(), "insert pair",
                   {ir::dequantizedFrom(real).getLoc(), real.getLoc(), result.getLoc()});
  } else if (ir::quantizedTypeOf(existing.output().getType()) != type) {
    OpBuilder builder(existing);
    const Value first = ir::createQuantize(builder, spelling_, result.getLoc(), result, type);
    existing->setOperand(0, widens(type, existing.output().getType())
                                ? ir::createDequantize(builder, spelling_, result.getLoc(), first)
                                : first);
    ir::recordStep(type.getContext(), "requantize on input",
                   {first.getLoc(), existing->getLoc(), result.getLoc()});
  }
}

void CastInserter::forget(ValueRange values) {
  for (const Value value : values)
    pairs_.erase(value);
}

void insertCasts(const StateStore &store, ir::CastSpelling spelling) {
  CastInserter inserter(spelling);
  for (const State &state : store.states()) {
    if (!state.type)
      continue;
    if (!state.isImmutable && !ir::constantAttrOf(state.value))
      inserter.giveResult(state.value, state.type);
    for (const Port &port : state.ports) {
      cancelPoint();
      if (port.isResult)
        inserter.giveResult(port.value(), store.typeAt(port));
      else
        inserter.giveOperand(port.op->getOpOperand(port.index), store.typeAt(port));
    }
  }
}

} // namespace quantlens::propagation
