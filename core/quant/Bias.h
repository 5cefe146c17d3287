#pragma once

#include "core/quant/Params.h"

#include <span>

namespace quantlens::quant {

/// The scale is the product of the two, per channel along `biasAxis` if either is per axis.
/// Nothing if both are per axis and disagree on the axis or the number of channels.
std::optional<Params> paramsForBias(const Params &input, const Params &weights, int32_t biasAxis);

/// Equal but for the rounding that converters do.
bool haveCloseScales(const Params &a, const Params &b);

/// Half of what 32 bits hold, which leaves room to accumulate.
inline constexpr double largestStoredBias = 1073741823;

/// Widens the weight and bias scales of each channel whose bias would be stored above that limit.
/// Returns whether there was one. `bias` must come from `paramsForBias(input, weights)`.
bool guardBiasOverflow(std::span<const float> values, const Params &input, Params &weights,
                       Params &bias);

} // namespace quantlens::quant
