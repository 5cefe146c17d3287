#pragma once

#include "core/layout/Grid.h"

#include <vector>

namespace quantlens::layout {

/// One slot of each ordered row: the path from top to bottom that is drawn as a straight line. It
/// leads through as many boxes as it can, and through the middle of parallel branches.
std::vector<int> findSpine(const Grid &grid);

} // namespace quantlens::layout
