#include "core/ir/ContextState.h"

#include <mlir/IR/Operation.h>

namespace quantlens::ir {
using namespace mlir;

DenseResourceElementsHandle ContextState::addBlob(Bytes data) {
  const ArrayRef<char> contents(reinterpret_cast<const char *>(data.data()), data.size());
  AsmResourceBlob blob(
      contents, alignof(std::max_align_t), [owner = std::move(data)](void *, size_t, size_t) {},
      /*dataIsMutable=*/false);
  const std::scoped_lock lock(mutex_);
  auto &manager = DenseResourceElementsHandle::getManagerInterface(getContext());
  return blobs_.emplace_back(
      manager.insert("data" + std::to_string(blobCount_++), std::move(blob)));
}

void ContextState::releaseBlobsUnusedBy(ArrayRef<Operation *> modules) {
  if (blobs_.empty())
    return;
  DenseSet<const void *> used;
  for (Operation *module : modules) {
    module->walk([&](Operation *op) {
      if (op->getNumOperands() == 0 && op->getNumResults() == 1)
        if (const auto data = op->getAttrOfType<DenseResourceElementsAttr>("value"))
          used.insert(data.getRawHandle().getResource());
    });
  }
  std::erase_if(blobs_, [&](DenseResourceElementsHandle handle) {
    if (used.contains(handle.getResource()))
      return false;
    handle.getResource()->setBlob(AsmResourceBlob());
    return true;
  });
}

} // namespace quantlens::ir
