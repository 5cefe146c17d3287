#pragma once

#include <vector>

namespace quantlens::drawing {

/// At most about `count` round numbers from `min` to `max`, no closer than `leastStep`.
std::vector<double> ticksBetween(double min, double max, int count, double leastStep = 0);

} // namespace quantlens::drawing
