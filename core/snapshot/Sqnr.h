#pragma once

#include "core/snapshot/Comparison.h"

#include <algorithm>
#include <cmath>

namespace quantlens::snapshot {

/// Within ±highestSqnrDb, which stands for no noise at all.
inline double sqnrDbOf(double signal, double noise) {
  return noise <= 0 ? highestSqnrDb
                    : std::clamp(10 * std::log10(signal / noise), -highestSqnrDb, highestSqnrDb);
}

} // namespace quantlens::snapshot
