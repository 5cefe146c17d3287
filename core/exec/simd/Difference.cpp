#include "core/exec/simd/Difference.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Difference.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {

/// Adds the first `length` columns of some rows, which it sums in registers first.
void addDifferenceRows(DifferenceColumns &columns, const float *wanted, const float *got,
                       int64_t rows, int64_t length, Clamp bounds) {
  using enum DifferenceColumns::Sum;
  const int64_t width = columns.width();
  forEachVector(0, length, [&](auto tag, int64_t column) HWY_ATTR {
    auto lowest = hn::LoadU(tag, columns[Lowest] + column);
    auto highest = hn::LoadU(tag, columns[Highest] + column);
    auto largest = hn::LoadU(tag, columns[Largest] + column);
    auto signal = hn::Zero(tag);
    auto noise = signal;
    auto energy = signal;
    auto clipped = signal;
    auto clipNoise = signal;
    for (int64_t index = column; index < rows * width; index += width) {
      const auto want = hn::LoadU(tag, wanted + index);
      const auto have = hn::LoadU(tag, got + index);
      const auto difference = hn::Sub(want, have);
      const auto inside = clamped(want, bounds);
      const auto beyond = hn::Sub(want, inside);
      lowest = hn::Min(lowest, want);
      highest = hn::Max(highest, want);
      largest = hn::Max(largest, hn::Abs(difference));
      signal = hn::MulAdd(want, want, signal);
      noise = hn::MulAdd(difference, difference, noise);
      energy = hn::MulAdd(have, have, energy);
      clipped = hn::Add(clipped, hn::IfThenZeroElse(hn::Eq(want, inside), hn::Set(tag, 1)));
      clipNoise = hn::MulAdd(beyond, beyond, clipNoise);
    }
    hn::StoreU(lowest, tag, columns[Lowest] + column);
    hn::StoreU(highest, tag, columns[Highest] + column);
    hn::StoreU(largest, tag, columns[Largest] + column);
    const auto addTo = [&](DifferenceColumns::Sum sum, decltype(signal) values) HWY_ATTR {
      float *target = columns[sum] + column;
      hn::StoreU(hn::Add(hn::LoadU(tag, target), values), tag, target);
    };
    addTo(Signal, signal);
    addTo(Noise, noise);
    addTo(Energy, energy);
    addTo(Clipped, clipped);
    addTo(ClipNoise, clipNoise);
  });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

void DifferenceColumns::reset(int64_t width) {
  width_ = width;
  sums_.assign(SumCount * width, 0);
  std::fill_n((*this)[Lowest], width, std::numeric_limits<float>::infinity());
  std::fill_n((*this)[Highest], width, -std::numeric_limits<float>::infinity());
}

HWY_EXPORT(addDifferenceRows);
void DifferenceColumns::add(std::span<const float> wanted, std::span<const float> got,
                            Clamp bounds) {
  // A block stays in the first cache while its columns are walked one after the other.
  const int64_t rowsPerBlock = std::max<int64_t>(8, 2048 / width_);
  for (int64_t first = 0; first < std::ssize(wanted);) {
    const int64_t length = std::min(width_, std::ssize(wanted) - first);
    const int64_t rows = std::min(rowsPerBlock, (std::ssize(wanted) - first) / length);
    HWY_DYNAMIC_DISPATCH(addDifferenceRows)(*this, &wanted[first], &got[first], rows, length,
                                            bounds);
    first += rows * length;
  }
}

} // namespace quantlens::exec::simd
#endif
