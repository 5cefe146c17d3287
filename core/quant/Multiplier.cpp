#include "core/quant/Multiplier.h"

#include <algorithm>
#include <cmath>

namespace quantlens::quant {

Multiplier toRuntimeFixedPoint(double real) {
  constexpr int64_t one = int64_t{1} << 31;
  if (!std::isfinite(real))
    return {};
  int exponent = 0;
  int64_t mantissa = std::llround(std::frexp(real, &exponent) * one);
  if (mantissa == one) {
    mantissa /= 2;
    ++exponent;
  }
  return exponent < -31 ? Multiplier() : Multiplier{static_cast<int32_t>(mantissa), exponent};
}

Multiplier toFixedPoint(double real) {
  const Multiplier multiplier = toRuntimeFixedPoint(real);
  return real < 1e-6 || multiplier.exponent > 31 ? Multiplier() : multiplier;
}

double abortingOutputScale(std::string_view builtin, double firstScale, double secondScale,
                           int bits) {
  const double twiceLargest = 2 * std::max(firstScale, secondScale);
  if (builtin == "ADD")
    return std::ldexp(twiceLargest, bits == 16 ? -15 : -20);
  return builtin == "SQUARED_DIFFERENCE" ? std::ldexp(twiceLargest * twiceLargest, -14) : 0;
}

std::pair<int64_t, int64_t> storedLimits(const Params &params, std::optional<double> min,
                                         std::optional<double> max) {
  auto stored = [&](double limit) {
    const double value =
        static_cast<double>(params.zeroPoints.front()) + std::round(limit / params.scales.front());
    return static_cast<int64_t>(std::clamp(value, static_cast<double>(params.storage.min),
                                           static_cast<double>(params.storage.max)));
  };
  return {stored(min.value_or(-INFINITY)), stored(max.value_or(INFINITY))};
}

} // namespace quantlens::quant
