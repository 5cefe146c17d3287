#pragma once

#include "core/analysis/StreamingHistogram.h"

/// Ranges that give up a tensor's rarest values for finer steps. Each lies within `values.range()`.
namespace quantlens::analysis {

/// Keeps `percent` of the values. The rest is shared equally by the ends that lie beyond zero,
/// since a quantized range reaches zero anyway.
quant::Range percentileRange(const StreamingHistogram &values, double percent);

/// The range with the least squared error of rounding and clipping, for activations of that width.
quant::Range leastErrorRange(const StreamingHistogram &values, int bits);

} // namespace quantlens::analysis
