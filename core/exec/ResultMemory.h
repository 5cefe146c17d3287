#pragma once

#include "core/exec/Fingerprints.h"

#include <list>

namespace quantlens::exec {

/// Tensors from earlier runs, under the fingerprints of what computed them and of the sample. No
/// entry can go stale, so none is ever withdrawn; the least recently used make room. Thread-safe.
class ResultMemory {
public:
  using Key = std::pair<Fingerprint, Fingerprint>;

  explicit ResultMemory(size_t budget) : budget_(budget) {}

  /// In bytes, bookkeeping included.
  size_t budget() const { return budget_; }
  size_t used() const;
  static size_t costOf(size_t bytes);

  /// No tensor if it is not known.
  Tensor recall(const Key &key);
  /// Takes a copy, since a pooled buffer may be far larger than its tensor.
  void keep(const Key &key, const Tensor &tensor);

private:
  using Entries = std::list<std::pair<Key, Tensor>>;

  const size_t budget_;
  mutable std::mutex mutex_;
  size_t used_ = 0;
  /// The most recently used first.
  Entries entries_;
  std::map<Key, Entries::iterator> byKey_;
};

} // namespace quantlens::exec
