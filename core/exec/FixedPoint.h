#pragma once

#include "core/quant/Multiplier.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

/// The integer arithmetic of the runtime's reference kernels. simd/FixedPoint-inl.h has it for
/// vectors. Where those kernels multiply and add floats, their compilers fuse the two, and so do
/// ours, with `std::fma`.
namespace quantlens::exec {

using quant::Multiplier;
using quant::toRuntimeFixedPoint;

inline constexpr Multiplier unitMultiplier{1 << 30, 1};

/// The stored integers that a result may take.
struct Bounds {
  int32_t low = INT32_MIN;
  int32_t high = INT32_MAX;

  int32_t clamp(int64_t value) const {
    return static_cast<int32_t>(std::min<int64_t>(std::max<int64_t>(value, low), high));
  }
  /// NaN becomes `low`.
  int32_t clampReal(double whole) const {
    return whole > low ? static_cast<int32_t>(std::min<double>(whole, high)) : low;
  }

  bool operator==(const Bounds &) const = default;
};

/// real = scale * (stored - zeroPoint), in the precision that a file holds.
struct Affine {
  float scale = 0;
  int32_t zeroPoint = 0;

  float dequantize(int32_t stored) const { return scale * static_cast<float>(stored - zeroPoint); }
  int32_t quantize(float real, Bounds bounds) const {
    return bounds.clampReal(double{std::round(real / scale)} + zeroPoint);
  }

  bool operator==(const Affine &) const = default;
};

/// left * right / 2^31, with halves rounded up.
inline int32_t multiplyHigh(int32_t left, int32_t right) {
  const int64_t product = (int64_t{left} * right + (1 << 30)) >> 31;
  return static_cast<int32_t>(std::min<int64_t>(product, INT32_MAX));
}

/// value / 2^bits, with halves rounded away from zero. `bits` lies in [0, 62].
inline int32_t shiftRounding(int32_t value, int bits) {
  if (bits == 0)
    return value;
  return static_cast<int32_t>((value + (int64_t{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits);
}

/// The shifts before and after the multiplication. Like x86, the first counts modulo 32.
inline int leftShiftOf(Multiplier multiplier) {
  return std::max(multiplier.exponent, 0) % 32;
}
inline int rightShiftOf(Multiplier multiplier) {
  return std::clamp(-multiplier.exponent, 0, 31);
}

/// value * multiplier. It rounds twice, and wraps if a multiplier above 1 overflows.
inline int32_t rescale(int32_t value, Multiplier multiplier) {
  return shiftRounding(multiplyHigh(value << leftShiftOf(multiplier), multiplier.mantissa),
                       rightShiftOf(multiplier));
}

/// The same for the 64-bit sums of 16-bit kernels: the mantissa is cut to 15 bits, and it rounds
/// once, halves up.
inline int32_t rescaleWide(int64_t value, Multiplier multiplier) {
  const int64_t mantissa = std::min<int64_t>((int64_t{multiplier.mantissa} + 0x8000) >> 16, 0x7FFF);
  const int bits = std::clamp(15 - multiplier.exponent, 1, 62);
  return static_cast<int32_t>((value * mantissa + (int64_t{1} << (bits - 1))) >> bits);
}

/// The last step of most kernels: rescale, add the zero point, clamp.
struct Requantization {
  Multiplier multiplier;
  int32_t zeroPoint = 0;
  Bounds bounds;

  int32_t operator()(int32_t value) const {
    return bounds.clamp(rescale(value, multiplier) + zeroPoint);
  }
};

} // namespace quantlens::exec
