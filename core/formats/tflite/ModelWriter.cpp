#include "core/formats/tflite/ModelWriter.h"

#include "core/ir/Constants.h"
#include "core/support/Error.h"

namespace quantlens::tflite {
using namespace mlir;

ModelWriter::ModelWriter(ArrayRef<func::FuncOp> subgraphs)
    : tables_(builder_, subgraphIndices_), buffers_(1) {
  for (const auto [index, function] : llvm::enumerate(subgraphs))
    subgraphIndices_[SymbolRefAttr::get(function)] = static_cast<int>(index);
}

int ModelWriter::subgraphIndexOf(func::FuncOp function) const {
  return subgraphIndices_.at(SymbolRefAttr::get(function));
}

uint32_t ModelWriter::bufferFor(Attribute data) {
  if (!data)
    return 0;
  const auto elements = dyn_cast<ElementsAttr>(data);
  const ir::Deferred *deferred = elements ? ir::deferredOf(elements) : nullptr;
  const std::optional<Bytes> bytes = elements && !deferred ? ir::bytesOf(elements) : std::nullopt;
  if (!bytes && !deferred)
    fail("its data was elided from the .mlir file, or is in a form that a .tflite cannot hold");
  if (bytes && bytes->empty())
    return 0;
  const auto index = static_cast<uint32_t>(buffers_.size());
  if (const auto blob = dyn_cast<DenseResourceElementsAttr>(data))
    if (const auto [known, isNew] =
            blobBuffers_.try_emplace(blob.getRawHandle().getResource(), index);
        !isNew)
      return known->second;
  buffers_.push_back({bytes.value_or(Bytes()), deferred});
  return index;
}

uint32_t ModelWriter::operatorCodeFor(int builtin, StringRef customCode, int version) {
  const auto [known, isNew] =
      operatorCodeIndices_.try_emplace({builtin, customCode, version}, operatorCodes_.size());
  if (isNew) {
    constexpr auto oneByteLimit =
        static_cast<int>(wire::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
    operatorCodes_.push_back(
        wire::CreateOperatorCode(builder_, static_cast<int8_t>(std::min(builtin, oneByteLimit)),
                                 customCode.empty() ? 0 : string(customCode), version,
                                 static_cast<wire::BuiltinOperator>(builtin)));
  }
  return known->second;
}

int64_t integerOr(Attribute attribute, int64_t otherwise) {
  const auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  return integer ? integer.getValue().sextOrTrunc(64).getSExtValue() : otherwise;
}

} // namespace quantlens::tflite
