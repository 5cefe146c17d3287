#pragma once

#include "core/layout/Grid.h"

#include <vector>

namespace quantlens::layout {

/// The heights between which a row lies.
struct Band {
  double top = 0;
  double bottom = 0;
};

/// Stacks the rows of a placed grid, with more room where edges travel far sideways.
std::vector<Band> stackRows(const Plan &plan, const Grid &grid);

/// One route for each of the plan's edges.
std::vector<Route> routeEdges(const Plan &plan, const Grid &grid, const std::vector<Band> &bands);

/// Adds a point, or moves the last one where the route only goes straight on.
void extend(Route &route, Point point);

} // namespace quantlens::layout
