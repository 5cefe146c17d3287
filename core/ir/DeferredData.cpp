#include "core/ir/DeferredData.h"

#include "core/ir/Constants.h"

namespace quantlens::ir {
using namespace mlir;

ElementsAttr deferData(ShapedType type, Deferred data) {
  return DenseResourceElementsAttr::get(
      storageTypeOf(type), ContextState::of(type.getContext()).addBlob(std::move(data)));
}

const Deferred *deferredOf(ElementsAttr data) {
  const auto blob = dyn_cast<DenseResourceElementsAttr>(data);
  if (!blob || blob.getRawHandle().getBlob())
    return nullptr;
  return ContextState::of(data.getContext()).deferredOf(blob.getRawHandle());
}

std::optional<size_t> byteCountOf(ElementsAttr data) {
  if (const Deferred *deferred = deferredOf(data))
    return deferred->size;
  const std::optional<Bytes> bytes = bytesOf(data);
  return bytes ? std::optional(bytes->size()) : std::nullopt;
}

uint64_t constantBytesIn(Operation *module) {
  uint64_t total = 0;
  DenseSet<const void *> blobs;
  module->walk([&](Operation *op) {
    const ElementsAttr data = op->getNumResults() == 1 ? constantAttrOf(op->getResult(0)) : nullptr;
    const auto blob = dyn_cast_if_present<DenseResourceElementsAttr>(data);
    if (data && (!blob || blobs.insert(blob.getRawHandle().getResource()).second))
      total += byteCountOf(data).value_or(0);
  });
  return total;
}

} // namespace quantlens::ir
