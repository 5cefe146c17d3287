#pragma once

#include "core/quant/Params.h"

namespace quantlens::quant {

/// real = mantissa * 2^(exponent - 31).
struct Multiplier {
  int32_t mantissa = 0;
  int exponent = 0;

  bool operator==(const Multiplier &) const = default;
};

/// By the runtime's rule: zero below 2^-32, and for what is not finite. It may be negative.
Multiplier toRuntimeFixedPoint(double real);
/// By the compiler's rule: zero below 1e-6 or beyond 2^31.
Multiplier toFixedPoint(double real);

/// ADD and SQUARED_DIFFERENCE shift their inputs left and assume that rescaling then shrinks them,
/// so the runtime aborts unless their output's scale is above this. 0 for any other op.
double abortingOutputScale(std::string_view builtin, double firstScale, double secondScale,
                           int bits);

/// The stored bounds of an activation that clamps to real limits; an absent limit is the storage's.
std::pair<int64_t, int64_t> storedLimits(const Params &params, std::optional<double> min,
                                         std::optional<double> max);

} // namespace quantlens::quant
