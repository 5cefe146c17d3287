#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

namespace quantlens::quant {

/// A row-major tensor as runs of neighbouring elements that share a channel.
struct Runs {
  Runs(std::span<const int64_t> shape, std::optional<int32_t> axis)
      : total(productOf(shape)), length(axis ? productOf(shape.subspan(*axis + 1)) : total),
        channels(axis ? shape[*axis] : 1) {}

  /// Calls `visit(channel, start, count)` for each run, or its part, within [begin, end).
  template <typename Visit>
  [[gnu::always_inline]] void forEach(size_t begin, size_t end, Visit visit) const {
    if (begin >= end)
      return;
    size_t channel = begin / length % channels;
    for (size_t count = length - begin % length; begin < end; begin += count, count = length) {
      visit(channel, begin, std::min(count, end - begin));
      channel = channel + 1 == channels ? 0 : channel + 1;
    }
  }

  size_t total;
  size_t length;
  size_t channels;

private:
  static size_t productOf(std::span<const int64_t> sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies());
  }
};

} // namespace quantlens::quant
