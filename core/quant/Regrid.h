#pragma once

#include "core/quant/Values.h"

namespace quantlens::quant {

struct Regridded {
  Params params;
  /// Each a whole number of its new steps.
  std::vector<float> values;
};

/// Moves weights that `old` has rounded already into the symmetric `storage`, with as little
/// further rounding as that allows. They get one scale for each channel along `channelAxis` if
/// `isPerAxis`, else one for all.
///
/// A channel that fits keeps its scale, and so every value. Any other takes the scale with the
/// least squared error, and keeps its sum: inputs are seldom centred on zero, so an error in the
/// sum shifts every result.
Regridded regrid(FloatTensor weights, const Params &old, const Storage &storage,
                 std::optional<int32_t> channelAxis, bool isPerAxis);

} // namespace quantlens::quant
