#include "core/formats/tflite/ModelWriter.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"

namespace quantlens::tflite {
using namespace mlir;
using flatbuffers::Offset;
namespace extra = ir::extra;

namespace {

/// Blockwise details name their scale tensors by index.
DictionaryAttr renumbered(DictionaryAttr details, const ir::TensorTable &tensors) {
  NamedAttrList fields(details);
  for (const StringRef name : {"scales", "zero_points"})
    if (const int index = tensors.indexOfOriginal(integerOr(details.get(name), -1)); index >= 0)
      fields.set(name, Builder(details.getContext()).getI32IntegerAttr(index));
  return fields.getDictionary(details.getContext());
}

Offset<wire::QuantizationParameters>
exportQuantization(ModelWriter &writer, const ir::TensorTable &tensors, Value value) {
  Builder builder(value.getContext());
  NamedAttrList fields(ir::extraOf<DictionaryAttr>(value, extra::quantization));
  if (const auto details = dyn_cast_if_present<DictionaryAttr>(fields.get("details")))
    fields.set("details", renumbered(details, tensors));
  for (Operation *user : value.getUsers()) {
    if (auto stats = dyn_cast<ir::quantfork::StatsOp>(user)) {
      fields.set("min", builder.getDenseF32ArrayAttr(static_cast<float>(stats.range().min)));
      fields.set("max", builder.getDenseF32ArrayAttr(static_cast<float>(stats.range().max)));
    }
  }
  if (const ir::QuantizedType type = ir::quantizedTypeOf(value.getType())) {
    const quant::Params params = ir::paramsOf(type);
    fields.set("scale", builder.getDenseF32ArrayAttr(llvm::to_vector_of<float>(params.scales)));
    fields.set("zero_point", builder.getDenseI64ArrayAttr(params.zeroPoints));
    if (params.axis)
      fields.set("quantized_dimension", builder.getI32IntegerAttr(*params.axis));
  }
  if (fields.empty())
    return 0;
  return writer.tables().write("QuantizationParameters", fields.getDictionary(value.getContext()));
}

Offset<flatbuffers::Vector<int32_t>> exportShape(ModelWriter &writer, ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return !std::in_range<int32_t>(size); }))
    fail("a dimension does not fit 32 bits");
  return writer.builder().CreateVector(std::vector<int32_t>(shape.begin(), shape.end()));
}

Offset<flatbuffers::Vector<int32_t>> exportShapeSignature(ModelWriter &writer, Value value) {
  std::vector<int64_t> signature = ir::shapeOf(value.getType()).value_or(std::vector<int64_t>());
  if (const auto stored = ir::extraOf<DenseI32ArrayAttr>(value, extra::shapeSignature))
    signature.assign(stored.asArrayRef().begin(), stored.asArrayRef().end());
  else if (!llvm::is_contained(signature, -1))
    return 0;
  return signature.empty() ? 0 : exportShape(writer, signature);
}

} // namespace

Offset<wire::Tensor> exportTensor(ModelWriter &writer, const ir::TensorTable &tensors,
                                  const ir::TensorTable::Entry &entry) {
  const Value value = entry.value;
  const std::optional<ElementType> element = ir::elementTypeOf(value.getType());
  if (!element || !isa<TensorType>(value.getType()))
    fail("a .tflite cannot hold the type {0}", value.getType());
  const Attribute constant = ir::constantAttrOf(value);
  const Attribute sparsity = ir::extraOf(value, extra::sparsity);

  // Named one by one: the order of evaluation decides the file's bytes.
  const uint32_t buffer =
      writer.bufferFor(constant ? constant : ir::extraOf(value, extra::initialData));
  const auto shape = exportShape(writer, ir::initialShapeOf(value));
  const auto signature = exportShapeSignature(writer, value);
  const auto name = writer.string(entry.name);
  const auto quantization = exportQuantization(writer, tensors, value);
  const auto sparse = sparsity ? writer.tables().write("SparsityParameters", sparsity) : 0;
  const auto variants =
      writer.tables().writeList("VariantSubType", ir::extraOf(value, extra::variantTensors));
  return wire::CreateTensor(
      writer.builder(), shape,
      static_cast<wire::TensorType>(
          integerOr(ir::extraOf(value, extra::type), static_cast<int>(*element))),
      buffer, name, quantization, ir::extraOf(value, extra::isVariable) != nullptr, sparse,
      signature,
      integerOr(ir::extraOf(value, extra::hasRank), isa<RankedTensorType>(value.getType())) != 0,
      variants, integerOr(ir::extraOf(value, extra::externalBuffer), 0));
}

} // namespace quantlens::tflite
