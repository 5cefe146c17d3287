#pragma once

#include "core/quant/Runs.h"
#include "core/quant/Values.h"

/// The loops over weights, each compiled for several instruction sets and chosen at run time. All
/// sets give the same results. `begin` and `end` count elements from the tensor's start.
namespace quantlens::quant::loops {

bool hasUnbounded(std::span<const float> values);
/// Whether any finite value is more than `limit` in size.
bool hasFiniteBeyond(std::span<const float> values, float limit);

/// Widens each channel's range. NaN is ignored.
void widen(const float *values, const Runs &runs, size_t begin, size_t end, Range *ranges);

/// `stored` receives the element `begin` first. Each takes whole bytes.
void quantize(const float *values, const Runs &runs, size_t begin, size_t end, const Params &params,
              Arithmetic arithmetic, void *stored);

/// To the nearest float16.
void narrowToHalves(std::span<const float> values, void *halves);

} // namespace quantlens::quant::loops
