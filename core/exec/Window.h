#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

namespace quantlens::exec {

/// A fused activation.
struct Clamp {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  bool operator==(const Clamp &) const = default;
};

/// How a filter or a pooling window slides along one axis.
struct WindowAxis {
  /// The taps from `begin` up to `end`.
  struct Taps {
    int64_t begin;
    int64_t end;
  };

  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;

  int64_t span() const { return (taps - 1) * dilation + 1; }
  int64_t inputAt(int64_t position, int64_t tap) const {
    return position * stride - padBefore + tap * dilation;
  }
  /// The taps that fall on the input rather than on padding.
  Taps tapsInside(int64_t position) const {
    Taps inside{0, taps};
    if (const int64_t before = -inputAt(position, 0); before > 0)
      inside.begin = std::min(taps, (before + dilation - 1) / dilation);
    if (const int64_t beyond = inputAt(position, taps - 1) - (input - 1); beyond > 0)
      inside.end = std::max(inside.begin, taps - (beyond + dilation - 1) / dilation);
    return inside;
  }

  auto operator<=>(const WindowAxis &) const = default;
};

} // namespace quantlens::exec
