#include "core/ir/Types.h"

#include "core/ir/tf/TfTypes.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::ir {
using namespace mlir;
using mlir::quant::UniformQuantizedPerAxisType;
using mlir::quant::UniformQuantizedType;

Type mlirTypeOf(ElementType type, MLIRContext *context) {
  using enum ElementType;
  switch (type) {
  case Float32: return Float32Type::get(context);
  case Float16: return Float16Type::get(context);
  case Float64: return Float64Type::get(context);
  case BFloat16: return BFloat16Type::get(context);
  case Float8E4M3FN: return Float8E4M3FNType::get(context);
  case Float8E5M2: return Float8E5M2Type::get(context);
  case Complex64: return ComplexType::get(Float32Type::get(context));
  case Complex128: return ComplexType::get(Float64Type::get(context));
  case Bool: return IntegerType::get(context, 1);
  case String: return tf_type::StringType::get(context);
  case Resource: return tf_type::ResourceType::get(context);
  case Variant: return tf_type::VariantType::get(context);
  default:
    return IntegerType::get(context, bitWidthOf(type),
                            isSignedInteger(type) ? IntegerType::Signless : IntegerType::Unsigned);
  }
}

std::optional<ElementType> elementTypeOf(Type type) {
  type = getElementTypeOrSelf(type);
  MLIRContext *context = type.getContext();
  if (const QuantizedType quantized = quantizedTypeOf(type))
    type = IntegerType::get(context, quantized.getStorageTypeIntegralWidth(),
                            quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
  if (type.isSignlessInteger(8))
    return ElementType::Int8;
  // Whatever tensors the handle leads to.
  if (isa<tf_type::ResourceType, tf_type::VariantType>(type))
    return isa<tf_type::ResourceType>(type) ? ElementType::Resource : ElementType::Variant;
  for (int code = 0; code < elementTypeCount; ++code)
    if (mlirTypeOf(static_cast<ElementType>(code), context) == type)
      return static_cast<ElementType>(code);
  return std::nullopt;
}

bool isFloat32(Type type) {
  return getElementTypeOrSelf(type).isF32();
}

QuantizedType quantizedTypeOf(Type type) {
  type = getElementTypeOrSelf(type);
  return isa<UniformQuantizedType, UniformQuantizedPerAxisType>(type) ? cast<QuantizedType>(type)
                                                                      : nullptr;
}

QuantizedType quantizedTypeOf(const quant::Params &params, MLIRContext *context) {
  const quant::Storage &storage = params.storage;
  const unsigned flags = storage.isSigned ? mlir::quant::QuantizationFlags::Signed : 0;
  const Type integer = IntegerType::get(context, storage.bits);
  const Type real = Float32Type::get(context);
  if (params.axis)
    return UniformQuantizedPerAxisType::get(flags, integer, real, params.scales, params.zeroPoints,
                                            *params.axis, storage.min, storage.max);
  return UniformQuantizedType::get(flags, integer, real, params.scales.front(),
                                   params.zeroPoints.front(), storage.min, storage.max);
}

quant::Params paramsOf(QuantizedType type) {
  const quant::Storage storage{static_cast<int>(type.getStorageTypeIntegralWidth()),
                               type.isSigned(), type.getStorageTypeMin(), type.getStorageTypeMax()};
  if (const auto perAxis = dyn_cast<UniformQuantizedPerAxisType>(type))
    return {storage, perAxis.getScales().vec(), perAxis.getZeroPoints().vec(),
            perAxis.getQuantizedDimension()};
  const auto perTensor = cast<UniformQuantizedType>(type);
  return {storage, {perTensor.getScale()}, {perTensor.getZeroPoint()}, std::nullopt};
}

std::optional<std::vector<int64_t>> shapeOf(Type type) {
  const auto ranked = dyn_cast<RankedTensorType>(type);
  if (!ranked)
    return std::nullopt;
  std::vector<int64_t> shape = ranked.getShape().vec();
  std::ranges::replace(shape, ShapedType::kDynamic, -1);
  return shape;
}

} // namespace quantlens::ir
