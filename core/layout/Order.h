#pragma once

#include "core/layout/Grid.h"

namespace quantlens::layout {

/// Sorts each row from left to right so that few links cross. Where that leaves a choice, a box's
/// sources stand in the order of its edges.
void orderRows(Grid &grid, const Job &job);

} // namespace quantlens::layout
