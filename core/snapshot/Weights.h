#pragma once

#include "core/snapshot/Comparison.h"
#include "core/support/Bytes.h"

#include <functional>

namespace quantlens::snapshot {

/// All values of one constant, dense and row-major.
struct Weights {
  struct Values {
    /// Numbers have one that NumPy has: 2 and 4 bits take a byte each, and bfloat16 is widened.
    ElementType type = ElementType::Float32;
    /// So many elements from the `first`. Real values are worked out on request, as they would
    /// take up to eight times the memory of the stored ones.
    std::function<Bytes(size_t first, size_t count)> elements;
    /// Of the finite values, from the least to the greatest.
    Histogram histogram;
    uint64_t zeroCount = 0;
    uint64_t nonFiniteCount = 0;
  };

  std::vector<int64_t> shape;
  int64_t count = 0;
  Values stored;
  /// What they stand for, as float32. Absent where they stand for themselves.
  std::optional<Values> real;
  /// In place of the two above for a constant of strings, whose `stored.type` is String.
  std::vector<std::string> texts;
};

} // namespace quantlens::snapshot
