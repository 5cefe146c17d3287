#pragma once

#include "core/layout/Grid.h"

namespace quantlens::layout {

/// Sorts each row from left to right with `dot`, piece by piece. Where `dot` has a choice, it tends
/// to keep a box's sources in the order of its edges.
void orderRows(Grid &grid, const Job &job);

} // namespace quantlens::layout
