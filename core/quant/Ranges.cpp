#include "core/quant/Ranges.h"

#include "core/support/Error.h"

#include <algorithm>
#include <cmath>

namespace quantlens::quant {

Storage storageFor(int bits, bool isSigned, bool narrow) {
  for (const int width : {4, 8, 16, 32})
    if (bits >= 1 && bits <= width)
      return Storage::of(width, isSigned, narrow);
  fail("a quantized type has 1 to 32 bits, not {0}", bits);
}

Params paramsForRanges(std::span<const Range> ranges, Storage storage,
                       std::optional<int32_t> axis) {
  const auto lowest = static_cast<double>(storage.min);
  const auto highest = static_cast<double>(storage.max);
  Params params{storage, {}, {}, axis};
  for (auto [min, max] : ranges) {
    if (max - min <= collapsedWidth) {
      min = std::min(min, -collapsedWidth / 2);
      max = std::max(max, collapsedWidth / 2);
    }
    const double scale = (max - min) / (highest - lowest);
    // Either end gives the zero point; take the one with the smaller rounding error.
    const bool fromMin =
        std::abs(lowest) + std::abs(min / scale) < std::abs(highest) + std::abs(max / scale);
    const double zeroPoint = fromMin ? lowest - min / scale : highest - max / scale;
    params.scales.push_back(scale);
    params.zeroPoints.push_back(std::llround(std::clamp(zeroPoint, lowest, highest)));
  }
  return params;
}

Range stretchedToZero(Range range) {
  return {std::min(range.min, 0.0), std::max(range.max, 0.0)};
}

bool holds(Range outer, Range inner) {
  outer = stretchedToZero(outer);
  return outer.min <= inner.min && inner.max <= outer.max;
}

Range symmetric(Range range) {
  const double reach = std::max(std::abs(range.min), std::abs(range.max));
  return {-reach, reach};
}

double mostSpreadFor(int bits) {
  return std::ldexp(1.0, bits - 4);
}

bool isSwamped(Range range, double sharedWidth, int bits) {
  range = stretchedToZero(range);
  const double width = range.max - range.min;
  return width > 4 * collapsedWidth && sharedWidth >= width * mostSpreadFor(bits);
}

Params paramsForCalibratedRange(Range range, int bits, bool isSigned) {
  const Storage storage = storageFor(bits, isSigned, /*narrow=*/false);
  const bool isSymmetric = storage.bits == 16 && isSigned;
  range = isSymmetric ? symmetric(range) : stretchedToZero(range);
  if (range.max - range.min < collapsedWidth)
    range = {range.min - collapsedWidth, range.max + collapsedWidth};
  Params params = paramsForRanges({&range, 1}, storage);
  // The general rule lands on -0.5, which may round to -1; the 16-bit kernels need 0.
  if (isSymmetric)
    params.zeroPoints = {0};
  return params;
}

Params withSignedness(Params params, bool isSigned) {
  Storage &storage = params.storage;
  // A 64-bit type has no counterpart that int64_t could describe.
  if (storage.isSigned == isSigned || storage.bits == 64)
    return params;
  const int64_t shift = (isSigned ? -1 : 1) * (int64_t{1} << (storage.bits - 1));
  storage = {storage.bits, isSigned, storage.min + shift, storage.max + shift};
  for (int64_t &zeroPoint : params.zeroPoints)
    zeroPoint += shift;
  return params;
}

Params withFloatScales(Params params) {
  for (double &scale : params.scales)
    scale = static_cast<float>(scale);
  return params;
}

} // namespace quantlens::quant
