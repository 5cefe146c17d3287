#pragma once

#include "core/layout/Grid.h"

#include <vector>

namespace quantlens::layout {

/// Gives each slot of the ordered rows its x. The spine is at 0. On either side of it, linked slots
/// stand in straight columns, packed towards the spine.
void placeColumns(Grid &grid, const std::vector<int> &spine);

} // namespace quantlens::layout
