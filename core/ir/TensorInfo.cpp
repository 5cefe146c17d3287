#include "core/ir/TensorInfo.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::ir {
using namespace mlir;
using tfl::TensorInfoAttr;

namespace {

func::FuncOp functionOf(BlockArgument argument) {
  return dyn_cast_if_present<func::FuncOp>(argument.getOwner()->getParentOp());
}

/// Walks up through casts and ranges to a value that came from the file.
Value describedSourceOf(Value value) {
  while (!infoOf(value) &&
         isa_and_present<QuantizeLike, DequantizeLike, quantfork::StatsOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

template <typename T>
ArrayRef<T> quantizationField(Value value, StringRef name) {
  const auto fields = extraOf<DictionaryAttr>(value, extra::quantization);
  const auto list = fields ? fields.getAs<mlir::detail::DenseArrayAttrImpl<T>>(name) : nullptr;
  return list ? list.asArrayRef() : ArrayRef<T>();
}

} // namespace

TensorInfoAttr infoOf(Value value) {
  if (const auto argument = dyn_cast<BlockArgument>(value)) {
    func::FuncOp function = functionOf(argument);
    return function && argument.getOwner()->isEntryBlock()
               ? function.getArgAttrOfType<TensorInfoAttr>(argument.getArgNumber(), attr::tensors)
               : nullptr;
  }
  const auto result = cast<OpResult>(value);
  const auto infos =
      dyn_cast_if_present<ArrayAttr>(result.getOwner()->getDiscardableAttr(attr::tensors));
  return infos && result.getResultNumber() < infos.size()
             ? dyn_cast<TensorInfoAttr>(infos[result.getResultNumber()])
             : nullptr;
}

void setInfo(Value value, TensorInfoAttr info) {
  if (const auto argument = dyn_cast<BlockArgument>(value)) {
    functionOf(argument).setArgAttr(argument.getArgNumber(), attr::tensors, info);
    return;
  }
  Operation *op = value.getDefiningOp();
  const auto infos = llvm::map_to_vector(op->getResults(), [&](Value result) -> Attribute {
    const Attribute own = result == value ? info : infoOf(result);
    return own ? own : UnitAttr::get(op->getContext());
  });
  op->setDiscardableAttr(attr::tensors, ArrayAttr::get(op->getContext(), infos));
}

std::optional<quant::Params> paramsOf(Value value) {
  if (const QuantizedType type = quantizedTypeOf(value.getType()))
    return paramsOf(type);
  const ArrayRef<float> scales = quantizationField<float>(value, "scale");
  const std::optional<ElementType> type = elementTypeOf(value.getType());
  if (scales.empty() || !type || !(isSignedInteger(*type) || isUnsignedInteger(*type)))
    return std::nullopt;
  quant::Params params{quant::Storage::of(bitWidthOf(*type), isSignedInteger(*type)),
                       {scales.begin(), scales.end()},
                       quantizationField<int64_t>(value, "zero_point").vec(),
                       std::nullopt};
  // A damaged one stays far outside its type, but sums with it cannot overflow.
  constexpr int64_t farthest = int64_t{1} << 53;
  for (int64_t &zeroPoint : params.zeroPoints)
    zeroPoint = std::clamp(zeroPoint, -farthest, farthest);
  const auto axis =
      extraOf<DictionaryAttr>(value, extra::quantization).getAs<IntegerAttr>("quantized_dimension");
  if (scales.size() > 1)
    params.axis = axis ? axis.getValue().getSExtValue() : 0;
  return params;
}

std::optional<quant::Range> recordedRangeOf(Value value) {
  const ArrayRef<float> mins = quantizationField<float>(value, "min");
  const ArrayRef<float> maxes = quantizationField<float>(value, "max");
  if (mins.empty() || maxes.empty())
    return std::nullopt;
  return quant::Range{*llvm::min_element(mins), *llvm::max_element(maxes)};
}

std::vector<int64_t> initialShapeOf(Value value) {
  if (const auto stored = extraOf<DenseI32ArrayAttr>(describedSourceOf(value), extra::shape))
    return {stored.asArrayRef().begin(), stored.asArrayRef().end()};
  std::vector<int64_t> shape = shapeOf(value.getType()).value_or(std::vector<int64_t>());
  std::ranges::replace(shape, -1, 1);
  return shape;
}

void retype(Value value, QuantizedType type) {
  value.setType(cast<TensorType>(value.getType()).clone(type));
  if (auto quantize = value.getDefiningOp<tfl::QuantizeOp>())
    quantize.setQtype(value.getType());
  const TensorInfoAttr info = infoOf(value);
  if (!info || !info.getExtras())
    return;
  NamedAttrList extras(info.getExtras());
  extras.erase(extra::quantization);
  extras.erase(extra::initialData);
  MLIRContext *context = value.getContext();
  setInfo(value, TensorInfoAttr::get(context, info.getIndex(), info.getName(),
                                     extras.empty() ? nullptr : extras.getDictionary(context)));
}

StringRef sourceNameOf(Value value) {
  const TensorInfoAttr info = infoOf(describedSourceOf(value));
  return info ? info.getName() : StringRef();
}

std::string describe(Operation *op) {
  const StringRef name = op->getNumResults() ? sourceNameOf(op->getResult(0)) : StringRef();
  return printable(name.empty() ? displayName(op) : formatted("{0} '{1}'", displayName(op), name));
}

} // namespace quantlens::ir
