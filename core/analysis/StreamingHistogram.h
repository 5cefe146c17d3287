#pragma once

#include "core/quant/Params.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <limits>
#include <span>
#include <vector>

namespace quantlens::analysis {

/// Counts values whose range is not known beforehand. Its bins cover [-2^k, 2^k) for the least k
/// that holds them all, so the counts do not depend on the order of adding or merging.
class StreamingHistogram {
public:
  /// A power of two, at least 4. The side of the largest value spans a quarter to a half of them.
  explicit StreamingHistogram(size_t binCount = 4096) : binCount_(binCount) {}

  /// Each value counts `weight` times. NaN and infinity do not count.
  void add(std::span<const float> values, uint64_t weight = 1);
  void merge(StreamingHistogram other);

  /// Without the exact zeros; empty if there are no other values.
  std::span<const uint64_t> counts() const { return counts_; }
  double binWidth() const;
  double lowerEdgeOf(size_t bin) const;
  uint64_t zeroCount() const { return zeroCount_; }
  /// Zeros included.
  uint64_t total() const;
  /// Exact; {0, 0} if there are no values.
  quant::Range range() const;

  /// The value with that share of all below it, taking each bin's values as evenly spread.
  double quantile(double share) const;
  /// The shares of all values in `count` equal bins over `span`. The end bins take what lies
  /// beyond.
  std::vector<double> sharesOver(quant::Range span, size_t count) const;

private:
  void widenTo(int exponent);
  /// The part of a bin that lies within `range()`.
  quant::Range extentOf(size_t bin) const;

  size_t binCount_;
  /// The k above.
  int exponent_ = 0;
  std::vector<uint64_t> counts_;
  uint64_t zeroCount_ = 0;
  float min_ = std::numeric_limits<float>::infinity();
  float max_ = -std::numeric_limits<float>::infinity();
};

/// Counts stored bytes, which is several times faster than counting what they stand for.
class ByteCounts {
public:
  void add(std::span<const uint8_t> bytes, uint64_t weight = 1);
  void merge(const ByteCounts &other);
  void addTo(StreamingHistogram &histogram, llvm::function_ref<float(uint8_t)> valueOf) const;

private:
  /// Empty, or one for each byte.
  std::vector<uint64_t> counts_;
};

} // namespace quantlens::analysis
