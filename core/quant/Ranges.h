#pragma once

#include "core/quant/Params.h"

#include <span>

/// From real ranges to scales and zero points, by the compiler's rules.
namespace quantlens::quant {

/// The smallest storage of 4, 8, 16 or 32 bits that holds `bits`. Throws an Error above 32.
Storage storageFor(int bits, bool isSigned, bool narrow);

/// One scale for each range; several need an `axis`. A range that misses zero keeps its width and
/// slides until it touches zero, so part of it clips.
Params paramsForRanges(std::span<const Range> ranges, Storage storage,
                       std::optional<int32_t> axis = std::nullopt);

Range stretchedToZero(Range range);
/// Whether a type for `outer`, which always holds zero, has room for all of `inner`.
bool holds(Range outer, Range inner);
/// The smallest range around zero that holds `range`.
Range symmetric(Range range);

/// From this ratio of two ranges on, one scale of so many bits leaves the narrow one too few steps.
double mostSpreadFor(int bits);
/// Whether a type that is `sharedWidth` wide does that to `range`. One that never varied has no
/// bits to lose.
bool isSwamped(Range range, double sharedWidth, int bits);

/// Narrower than this, a calibrated range is padded: its tensor never varied.
inline constexpr double collapsedWidth = 1e-6;
Params paramsForCalibratedRange(Range range, int bits, bool isSigned);

/// The same real values in the other signedness: uint8 128 is int8 0.
Params withSignedness(Params params, bool isSigned);

/// Rounds each scale to the float32 that a file would hold.
Params withFloatScales(Params params);

} // namespace quantlens::quant
