#include "core/ir/ContextState.h"

#include <llvm/Support/xxhash.h>
#include <mlir/IR/Operation.h>

namespace quantlens::ir {
using namespace mlir;

std::shared_ptr<const Bytes> ContextState::intern(Bytes data) {
  auto own = std::make_shared<const Bytes>(std::move(data));
  if (!isImported_)
    return own;
  const ArrayRef contents(own->data(), own->size());
  std::weak_ptr<const Bytes> &known = contentsByHash_[llvm::xxh3_64bits(contents)];
  if (auto same = known.lock(); same && ArrayRef(same->data(), same->size()) == contents)
    return same;
  known = own;
  return own;
}

DenseResourceElementsHandle ContextState::addBlob(Bytes data) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Bytes> owner = intern(std::move(data));
  const ArrayRef<char> contents(owner->as<char>().data(), owner->size());
  AsmResourceBlob blob(
      contents, alignof(std::max_align_t), [owner = std::move(owner)](void *, size_t, size_t) {},
      /*dataIsMutable=*/false);
  auto &manager = DenseResourceElementsHandle::getManagerInterface(getContext());
  return blobs_.emplace_back(
      manager.insert("data" + std::to_string(blobCount_++), std::move(blob)));
}

void ContextState::keepBlobs() {
  blobs_.clear();
  isImported_ = true;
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
  std::erase_if(contentsByHash_, [](const auto &entry) { return entry.second.expired(); });
}

} // namespace quantlens::ir
