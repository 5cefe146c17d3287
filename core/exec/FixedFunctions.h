#pragma once

#include "core/exec/FixedPoint.h"

/// The runtime's approximations of real functions on integers. A number "in Qn" is an int32 with n
/// bits before the binary point, besides the sign.
namespace quantlens::exec {

/// e^x in Q0, for an x in Q5 that is not positive.
int32_t expOfNonPositive(int32_t x);
/// ln x in Q5, for an x in Q12 that is at least 1.
int32_t logarithmOf(int32_t x);

/// 1 / x for a positive x in Q`integerBits`.
Multiplier reciprocalOf(int32_t x, int integerBits);
/// 1 / sqrt(x) for a whole number; just under 1 for all below 2.
Multiplier inverseSquareRootOf(int32_t x);

/// Interpolated from one table. `x` counts in steps of 1 / 12288, and the result in 1 / 32768.
int16_t tabulatedLogistic(int32_t x);
int16_t tabulatedTanh(int32_t x);

/// The exponent of a scale that the runtime takes for a power of two.
std::optional<int> powerOfTwoIn(float scale);

} // namespace quantlens::exec
