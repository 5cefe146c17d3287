#include "core/formats/tflite/ModelReader.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Limits.h"

#include <cstring>

namespace quantlens::tflite {
using namespace mlir;
namespace extra = ir::extra;

namespace {

/// The runtime's name for int8 weights is -127..127, which the file leaves unsaid.
bool isNarrow(const quant::Params &params, const Bytes &data) {
  return params.storage == quant::Storage() && !data.empty() &&
         llvm::all_of(params.zeroPoints, [](int64_t zeroPoint) { return zeroPoint == 0; }) &&
         !std::memchr(data.data(), 0x80, data.size());
}

/// Nothing where a `!quant` type cannot hold what the file says.
std::optional<quant::Params> soundParams(const wire::QuantizationParameters &stored,
                                         ElementType element,
                                         const std::optional<std::vector<int64_t>> &shape) {
  const ArrayRef<float> scales = viewOf(stored.scale());
  if (scales.empty() || stored.details_type() != wire::QuantizationDetails::NONE ||
      !(isSignedInteger(element) || isUnsignedInteger(element)) || bitWidthOf(element) > 32)
    return std::nullopt;
  quant::Params params{quant::Storage::of(bitWidthOf(element), isSignedInteger(element)),
                       {scales.begin(), scales.end()},
                       viewOf(stored.zero_point()).vec(),
                       std::nullopt};
  if (scales.size() > 1)
    params.axis = stored.quantized_dimension();
  if (!quant::faultIn(params, shape).empty())
    return std::nullopt;
  return params;
}

/// The type's shape, with extras for whatever export would not derive from it.
std::optional<std::vector<int64_t>> importShape(const wire::Tensor &tensor, bool hasData,
                                                NamedAttrList &extras, Builder &builder) {
  const ArrayRef<int32_t> stored = viewOf(tensor.shape());
  const ArrayRef<int32_t> signature = viewOf(tensor.shape_signature());
  limits::checkRank(stored.size());
  const bool isRanked = !stored.empty() || tensor.has_rank() || hasData;
  std::vector<int64_t> shape;
  std::vector<int32_t> derivedShape;
  std::vector<int32_t> derivedSignature;
  for (const auto [axis, size] : llvm::enumerate(stored)) {
    const bool isUnknown = size < 0 || (signature.size() == stored.size() && signature[axis] < 0);
    shape.push_back(isUnknown ? -1 : size);
    derivedShape.push_back(isUnknown ? 1 : size);
  }
  if (llvm::is_contained(shape, -1))
    derivedSignature.assign(shape.begin(), shape.end());
  if (stored != ArrayRef(derivedShape))
    extras.append(extra::shape, builder.getDenseI32ArrayAttr(stored));
  if (signature != ArrayRef(derivedSignature))
    extras.append(extra::shapeSignature, builder.getDenseI32ArrayAttr(signature));
  if (tensor.has_rank() != isRanked)
    extras.append(extra::hasRank, builder.getBoolAttr(false));
  return isRanked ? std::optional(shape) : std::nullopt;
}

/// The quantization fields that `params` do not hold; null if there are none.
DictionaryAttr otherQuantizationFields(TableReader &tables,
                                       const wire::QuantizationParameters &stored,
                                       const std::optional<quant::Params> &params) {
  tables.checkFields("QuantizationParameters", &stored);
  const bool hasOwnAxis = stored.quantized_dimension() != 0 && !(params && params->axis);
  const bool hasOwnScales = !params && sizeOf(stored.scale()) + sizeOf(stored.zero_point()) != 0;
  if (!hasOwnAxis && !hasOwnScales && sizeOf(stored.min()) + sizeOf(stored.max()) == 0 &&
      stored.details_type() == wire::QuantizationDetails::NONE)
    return nullptr;
  const DictionaryAttr all = tables.read("QuantizationParameters", &stored);
  NamedAttrList fields(all);
  if (!hasOwnAxis)
    fields.erase("quantized_dimension");
  if (!hasOwnScales) {
    fields.erase("scale");
    fields.erase("zero_point");
  }
  return fields.getDictionary(all.getContext());
}

} // namespace

ImportedTensor importTensor(ModelReader &reader, const wire::Tensor &tensor, MLIRContext *context) {
  Builder builder(context);
  TableReader &tables = reader.tables();
  tables.checkFields("Tensor", &tensor);
  ImportedTensor imported;
  NamedAttrList &extras = imported.extras;

  const auto typeCode = static_cast<int>(tensor.type());
  const bool isKnownType = typeCode >= 0 && typeCode < elementTypeCount;
  const ElementType element = isKnownType ? static_cast<ElementType>(typeCode) : ElementType::Int8;
  if (!isKnownType)
    extras.append(extra::type, builder.getI32IntegerAttr(typeCode));

  const Bytes data = reader.buffer(tensor.buffer());
  std::optional<std::vector<int64_t>> shape = importShape(tensor, !data.empty(), extras, builder);

  Type elementType = ir::mlirTypeOf(element, context);
  if (const wire::QuantizationParameters *stored = tensor.quantization()) {
    std::optional<quant::Params> params = soundParams(*stored, element, shape);
    if (params && reader.weights() == Weights::Read && isNarrow(*params, data))
      params->storage.min += 1;
    if (params)
      elementType = ir::quantizedTypeOf(*params, context);
    if (const DictionaryAttr fields = otherQuantizationFields(tables, *stored, params))
      extras.append(extra::quantization, fields);
  }

  if (shape) {
    std::ranges::replace(*shape, -1, ShapedType::kDynamic);
    imported.type = RankedTensorType::get(*shape, elementType);
  } else {
    imported.type = UnrankedTensorType::get(elementType);
  }
  if (!data.empty())
    imported.data = reader.bufferAttr(tensor.buffer(), imported.type);

  if (tensor.is_variable())
    extras.append(extra::isVariable, builder.getUnitAttr());
  if (tensor.sparsity())
    extras.append(extra::sparsity, tables.read("SparsityParameters", tensor.sparsity()));
  if (sizeOf(tensor.variant_tensors()) != 0)
    extras.append(extra::variantTensors,
                  tables.readList("VariantSubType", *tensor.variant_tensors()));
  if (tensor.external_buffer() != 0)
    extras.append(extra::externalBuffer, builder.getI64IntegerAttr(tensor.external_buffer()));
  return imported;
}

} // namespace quantlens::tflite
