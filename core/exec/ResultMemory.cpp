#include "core/exec/ResultMemory.h"

namespace quantlens::exec {

size_t ResultMemory::used() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

size_t ResultMemory::costOf(size_t bytes) {
  constexpr size_t bookkeeping = 512;
  return bytes + bookkeeping;
}

Tensor ResultMemory::recall(const Key &key) {
  const std::scoped_lock lock(mutex_);
  const auto found = byKey_.find(key);
  if (found == byKey_.end())
    return {};
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->second;
}

void ResultMemory::keep(const Key &key, const Tensor &tensor) {
  const size_t cost = costOf(tensor.bytes().size());
  if (!tensor || cost > budget_ || recall(key))
    return;
  Tensor copy(tensor.type(), tensor.shape(), Bytes::copyOf(tensor.bytes().span()));

  const std::scoped_lock lock(mutex_);
  if (byKey_.contains(key))
    return;
  for (; used_ + cost > budget_; entries_.pop_back()) {
    used_ -= costOf(entries_.back().second.bytes().size());
    byKey_.erase(entries_.back().first);
  }
  entries_.emplace_front(key, std::move(copy));
  byKey_.emplace(key, entries_.begin());
  used_ += cost;
}

} // namespace quantlens::exec
