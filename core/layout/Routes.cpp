#include "core/layout/Routes.h"

#include <algorithm>
#include <cmath>

namespace quantlens::layout {
namespace {

constexpr double smallestGap = 18;
/// Beside a row of gates, which is mostly empty itself.
constexpr double smallestGapAtGates = 9;
constexpr double largestGap = 150;
constexpr double inletSpacing = 20;
/// The straight end of an edge, which holds its arrowhead. Lanes begin as early, so that all curves
/// in a gap have one height and cross only where their ends are out of order.
constexpr double inletLength = 7;

double startOf(const Plan &plan, const Grid &grid, size_t edge) {
  return grid.slots[plan.edges[edge].from].x + plan.edges[edge].start.shift;
}

/// The x from which an edge enters the gap above its target.
double originOf(const Plan &plan, const Grid &grid, size_t edge) {
  const Grid::Slot &last = grid.slots[grid.lastSlots[edge]];
  return last.isLane ? last.x : startOf(plan, grid, edge);
}

/// For each row, the farthest that an edge goes sideways in the gap above it.
std::vector<double> travelsOf(const Plan &plan, const Grid &grid) {
  std::vector<double> travels(grid.rows.size());
  const auto note = [&](const Grid::Slot &slot, double shift, double from) {
    travels[slot.row] = std::max(travels[slot.row], std::abs(slot.x + shift - from));
  };
  for (const Grid::Slot &slot : grid.slots)
    if (slot.isLane && grid.slots[slot.above.front()].isLane)
      note(slot, 0, grid.slots[slot.above.front()].x);
  for (size_t edge = 0; edge < plan.edges.size(); ++edge) {
    if (const Grid::Slot &first = grid.slots[grid.firstSlots[edge]]; first.isLane)
      note(first, 0, startOf(plan, grid, edge));
    note(grid.slots[plan.edges[edge].to], plan.edges[edge].end.shift, originOf(plan, grid, edge));
  }
  return travels;
}

/// Where each edge meets its target: a frame at its gate, and a box side by side, in the order in
/// which they arrive, and with an edge from straight above in the middle.
std::vector<double> inlets(const Plan &plan, const Grid &grid) {
  std::vector<llvm::SmallVector<size_t, 2>> entering(plan.parts.size());
  for (size_t edge = 0; edge < plan.edges.size(); ++edge)
    entering[plan.edges[edge].to].push_back(edge);

  std::vector<double> xs(plan.edges.size());
  const auto origin = [&](size_t edge) { return originOf(plan, grid, edge); };
  for (size_t box = 0; box < entering.size(); ++box) {
    llvm::SmallVector<size_t, 2> &edges = entering[box];
    std::ranges::sort(edges, {}, [&](size_t edge) { return std::pair(origin(edge), edge); });
    const Grid::Slot &slot = grid.slots[box];
    const auto count = static_cast<double>(edges.size());
    const auto straight = std::ranges::find(edges, slot.x, origin);
    const double middle =
        straight == edges.end() ? (count - 1) / 2 : static_cast<double>(straight - edges.begin());
    const double spacing = std::min(inletSpacing, slot.extent.width() / 4 /
                                                      std::max({middle, count - 1 - middle, 1.0}));
    for (size_t at = 0; at < edges.size(); ++at)
      xs[edges[at]] = slot.x + (plan.parts[box].kind == Plan::Kind::Frame
                                    ? plan.edges[edges[at]].end.shift
                                    : (static_cast<double>(at) - middle) * spacing);
  }
  return xs;
}

} // namespace

void extend(Route &route, Point point) {
  const size_t size = route.size();
  if (size >= 2 && route[size - 1].x == point.x && route[size - 2].x == point.x)
    route.back() = point;
  else if (size == 0 || route.back() != point)
    route.push_back(point);
}

std::vector<Band> stackRows(const Plan &plan, const Grid &grid) {
  const std::vector<double> travels = travelsOf(plan, grid);
  const auto holdsGates = [&](size_t row) {
    const int slot = grid.rows[row].front();
    return !grid.slots[slot].isLane && plan.parts[slot].isGate();
  };
  std::vector<Band> bands;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    double height = 0;
    for (const int slot : grid.rows[row])
      height = std::max(height, grid.slots[slot].extent.height());
    const bool isAtGates = holdsGates(row) || (row > 0 && holdsGates(row - 1));
    const double gap = std::min(largestGap, (isAtGates ? smallestGapAtGates : smallestGap) +
                                                std::round(1.6 * std::sqrt(travels[row])));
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
    const double start = startOf(plan, grid, index);
    extend(route, {start, bands[slot->row].bottom});
    extend(route, {start, bands[slot->row].top + slot->extent.height()});
    std::ranges::reverse(route);
  }
  return routes;
}

} // namespace quantlens::layout
