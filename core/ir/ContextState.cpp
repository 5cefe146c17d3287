#include "core/ir/ContextState.h"

#include "core/support/Parallel.h"

#include <llvm/Support/xxhash.h>
#include <mlir/IR/Operation.h>

namespace quantlens::ir {
using namespace mlir;

Bytes Deferred::whole() const {
  Bytes data = Bytes::allocate(size);
  inPieces(size, [&](size_t, size_t begin, size_t end) {
    produce(begin, data.writable<uint8_t>().subspan(begin, end - begin));
  });
  return data;
}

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

AsmResourceBlob ContextState::blobOf(Bytes data) {
  std::shared_ptr<const Bytes> owner = intern(std::move(data));
  constexpr size_t fewestSharedBytes = 8192;
  if (owner->size() >= fewestSharedBytes)
    owners_[owner->data()] = owner;
  const ArrayRef<char> contents(owner->as<char>().data(), owner->size());
  return {contents, alignof(std::max_align_t),
          [owner = std::move(owner)](void *, size_t, size_t) {},
          /*dataIsMutable=*/false};
}

DenseResourceElementsHandle ContextState::insert(std::optional<AsmResourceBlob> blob) {
  auto &manager = DenseResourceElementsHandle::getManagerInterface(getContext());
  return blobs_.emplace_back(
      manager.insert("data" + std::to_string(blobCount_++), std::move(blob)));
}

DenseResourceElementsHandle ContextState::addBlob(Bytes data) {
  const std::scoped_lock lock(mutex_);
  return insert(blobOf(std::move(data)));
}

DenseResourceElementsHandle ContextState::addBlob(Deferred data) {
  const std::scoped_lock lock(mutex_);
  if (!isImported_)
    return insert(blobOf(data.whole()));
  const DenseResourceElementsHandle handle = insert(std::nullopt);
  deferred_[handle.getResource()] = std::move(data);
  return handle;
}

const Deferred *ContextState::deferredOf(DenseResourceElementsHandle handle) const {
  const auto found = deferred_.find(handle.getResource());
  return found == deferred_.end() ? nullptr : &found->second;
}

void ContextState::workOut(DenseResourceElementsHandle handle) {
  const std::scoped_lock lock(mutex_);
  if (const Deferred *data = deferredOf(handle); data && !handle.getBlob())
    handle.getResource()->setBlob(blobOf(data->whole()));
}

std::optional<Bytes> ContextState::share(std::span<const uint8_t> data) const {
  const auto found = owners_.find(data.data());
  const auto owner = found == owners_.end() ? nullptr : found->second.lock();
  return owner && owner->size() == data.size() ? std::optional(*owner) : std::nullopt;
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
    deferred_.erase(handle.getResource());
    return true;
  });
  const auto isGone = [](const auto &entry) { return entry.second.expired(); };
  std::erase_if(contentsByHash_, isGone);
  std::erase_if(owners_, isGone);
}

} // namespace quantlens::ir
