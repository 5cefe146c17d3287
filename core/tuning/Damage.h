#pragma once

#include "core/snapshot/Comparison.h"
#include "core/snapshot/Tuning.h"

namespace quantlens::tuning {

/// The SQNR over all outputs is that of their largest values, and can rise while the rest is lost.
/// Returns a sentence on what is still ruined, or nothing.
std::string describeDamage(const snapshot::Tuning &tuning, const snapshot::TuningGoal &goal,
                           const snapshot::Comparison &comparison);

} // namespace quantlens::tuning
