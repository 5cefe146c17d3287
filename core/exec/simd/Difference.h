#pragma once

#include "core/exec/simd/Integers.h"

#include <span>
#include <vector>

namespace quantlens::exec::simd {

/// How the values that came differ from the wanted ones.
struct Difference {
  /// The sums of squares of the wanted values, the differences and the values that came.
  double signal = 0;
  double noise = 0;
  double energy = 0;
  /// Of the differences' magnitudes.
  double largest = 0;
  /// Of the wanted values.
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  /// The wanted values that lie out of bounds, and the squares of how far.
  double clipped = 0;
  double clipNoise = 0;

  bool isFinite() const { return std::isfinite(signal + noise + energy); }
};

/// Some of those sums for each channel.
struct ChannelDifferences {
  explicit ChannelDifferences(size_t count = 0)
      : signal(count), noise(count), min(count, std::numeric_limits<float>::infinity()),
        max(count, -std::numeric_limits<float>::infinity()) {}

  int64_t size() const { return std::ssize(signal); }
  Difference operator[](int64_t channel) const {
    return {.signal = signal[channel],
            .noise = noise[channel],
            .min = min[channel],
            .max = max[channel]};
  }
  void add(int64_t channel, const Difference &more) {
    signal[channel] += more.signal;
    noise[channel] += more.noise;
    min[channel] = std::min(min[channel], static_cast<float>(more.min));
    max[channel] = std::max(max[channel], static_cast<float>(more.max));
  }

  std::vector<double> signal;
  std::vector<double> noise;
  std::vector<float> min;
  std::vector<float> max;
};

/// `got` is float32, or integers that `affine` gives their meaning. If there are `channels`, they
/// take the values in turn, and are added to if the result is finite.
Difference differenceOf(std::span<const float> wanted, Source got, Affine affine, Clamp bounds,
                        ChannelDifferences *channels);

} // namespace quantlens::exec::simd
