#pragma once

#include "core/exec/Window.h"

#include <span>
#include <vector>

namespace quantlens::exec::simd {

/// How two lists of floats differ, when both are laid out in rows: sums for each column.
class DifferenceColumns {
public:
  enum Sum : uint8_t {
    /// Of the wanted values.
    Lowest,
    Highest,
    /// The squares of the wanted values, of the differences and of the values that came.
    Signal,
    Noise,
    Energy,
    /// Of the differences' magnitudes.
    Largest,
    /// The wanted values that lie out of bounds, and the squares of how far.
    Clipped,
    ClipNoise,
    SumCount
  };
  static constexpr int64_t widestVector = 16;

  void reset(int64_t width);
  /// The lists have the same length. Their last row may be short.
  void add(std::span<const float> wanted, std::span<const float> got, Clamp bounds);

  int64_t width() const { return width_; }
  const float *operator[](Sum sum) const { return &sums_[sum * width_]; }
  float *operator[](Sum sum) { return &sums_[sum * width_]; }

private:
  int64_t width_ = 0;
  std::vector<float> sums_;
};

} // namespace quantlens::exec::simd
