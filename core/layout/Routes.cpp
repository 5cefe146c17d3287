#include "core/layout/Routes.h"

#include <algorithm>
#include <cmath>

namespace quantlens::layout {
namespace {

constexpr double smallestGap = 18;
constexpr double largestGap = 150;
constexpr double inletSpacing = 20;
/// The straight end of an edge, which holds its arrowhead. Lanes begin as early, so that all curves
/// in a gap have one height and cross only where their ends are out of order.
constexpr double inletLength = 7;

/// Where each edge meets its target: side by side, in the order in which they arrive, and with an
/// edge from straight above in the middle.
std::vector<double> inlets(const Plan &plan, const Grid &grid) {
  std::vector<llvm::SmallVector<size_t, 2>> entering(plan.boxes.size());
  for (size_t edge = 0; edge < plan.edges.size(); ++edge)
    entering[plan.edges[edge].to].push_back(edge);

  std::vector<double> xs(plan.edges.size());
  const auto origin = [&](size_t edge) { return grid.slots[grid.lastSlots[edge]].x; };
  for (size_t box = 0; box < entering.size(); ++box) {
    llvm::SmallVector<size_t, 2> &edges = entering[box];
    std::ranges::sort(edges, {}, [&](size_t edge) { return std::pair(origin(edge), edge); });
    const Grid::Slot &slot = grid.slots[box];
    const auto count = static_cast<double>(edges.size());
    const auto straight = std::ranges::find(edges, slot.x, origin);
    const double middle =
        straight == edges.end() ? (count - 1) / 2 : static_cast<double>(straight - edges.begin());
    const double spacing =
        std::min(inletSpacing, slot.width / 4 / std::max({middle, count - 1 - middle, 1.0}));
    for (size_t at = 0; at < edges.size(); ++at)
      xs[edges[at]] = slot.x + (static_cast<double>(at) - middle) * spacing;
  }
  return xs;
}

/// Adds a point, or moves the last one where the route only goes straight on.
void extend(Route &route, Point point) {
  const size_t size = route.size();
  if (size >= 2 && route[size - 1].x == point.x && route[size - 2].x == point.x)
    route.back() = point;
  else if (size == 0 || route.back() != point)
    route.push_back(point);
}

} // namespace

std::vector<Band> stackRows(const Plan &plan, const Grid &grid) {
  std::vector<Band> bands;
  for (const Grid::Links &row : grid.rows) {
    double height = 0;
    double travel = 0;
    for (const int index : row) {
      const Grid::Slot &slot = grid.slots[index];
      if (!slot.isLane)
        height = std::max(height, plan.boxes[index].height);
      for (const int above : slot.above)
        travel = std::max(travel, std::abs(slot.x - grid.slots[above].x));
    }
    const double gap = std::min(largestGap, smallestGap + std::round(1.6 * std::sqrt(travel)));
    const double top = bands.empty() ? 0 : bands.back().bottom + gap;
    bands.push_back({top, top + height});
  }
  return bands;
}

std::vector<Route> routeEdges(const Plan &plan, const Grid &grid, const std::vector<Band> &bands) {
  const std::vector<double> inletXs = inlets(plan, grid);
  std::vector<Route> routes(plan.edges.size());
  for (size_t index = 0; index < routes.size(); ++index) {
    const Edge &edge = plan.edges[index];
    // From the target upwards, as a lane knows only where it comes from.
    Route &route = routes[index];
    const double targetTop = bands[plan.rows[edge.to]].top;
    extend(route, {inletXs[index], targetTop});
    extend(route, {inletXs[index], targetTop - inletLength});
    const Grid::Slot *slot = &grid.slots[grid.lastSlots[index]];
    for (; slot->isLane; slot = &grid.slots[slot->above.front()]) {
      extend(route, {slot->x, bands[slot->row].bottom});
      extend(route, {slot->x, bands[slot->row].top - inletLength});
    }
    extend(route, {slot->x, bands[slot->row].bottom});
    extend(route, {slot->x, bands[slot->row].top + plan.boxes[edge.from].height});
    std::ranges::reverse(route);
  }
  return routes;
}

} // namespace quantlens::layout
