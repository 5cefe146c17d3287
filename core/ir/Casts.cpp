#include "core/ir/Casts.h"

#include "core/ir/OpId.h"

namespace quantlens::ir {
using namespace mlir;

Value createQuantize(OpBuilder &builder, CastSpelling spelling, Location origin, Value input,
                     QuantizedType type) {
  const Type result = cast<TensorType>(input.getType()).clone(type);
  const Location location = derivedFrom(origin);
  Operation *op = spelling == CastSpelling::Tfl
                      ? tfl::QuantizeOp::create(builder, location, result, input, result)
                      : quantfork::QCastOp::create(builder, location, result, input);
  op->setAttr(attr::isVolatile, builder.getUnitAttr());
  return op->getResult(0);
}

Value createDequantize(OpBuilder &builder, CastSpelling spelling, Location origin, Value input) {
  const Type result =
      cast<TensorType>(input.getType()).clone(quantizedTypeOf(input.getType()).getExpressedType());
  const Location location = derivedFrom(origin);
  if (spelling == CastSpelling::Tfl)
    return tfl::DequantizeOp::create(builder, location, result, input);
  return quantfork::DCastOp::create(builder, location, result, input);
}

Value dequantizedFrom(Value value) {
  auto dequantize = value.getDefiningOp<DequantizeLike>();
  return dequantize && quantizedTypeOf(dequantize.input().getType()) ? dequantize.input() : nullptr;
}

QuantizeLike soleQuantizerOf(Value value) {
  auto quantize = value.hasOneUse() ? dyn_cast<QuantizeLike>(*value.user_begin()) : nullptr;
  return quantize && quantizedTypeOf(quantize.output().getType()) ? quantize : nullptr;
}

} // namespace quantlens::ir
