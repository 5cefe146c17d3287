#pragma once

#include "core/analysis/compare/Pair.h"
#include "core/snapshot/Comparison.h"

namespace quantlens::analysis {

/// The constants of a step of the quantized network against those of its counterpart.
std::vector<snapshot::WeightError> weightErrorsOf(const Pair &pair, size_t step);

} // namespace quantlens::analysis
