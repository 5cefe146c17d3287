#include "core/layout/Layout.h"

#include "core/layout/Grid.h"
#include "core/layout/Pieces.h"
#include "core/layout/Plan.h"
#include "core/layout/Routes.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace quantlens::layout {
namespace {

/// How far a tall graph may wander from the middle before its pieces are mirrored to lead back.
constexpr double toleratedDrift = 400;

/// A lane is straight above all; after that, boxes line up with boxes rather than with lanes.
int weightOf(const Grid::Slot &from, const Grid::Slot &to) {
  if (from.isLane != to.isLane)
    return 1;
  return from.isLane ? 16 : 4;
}

/// The slots of the row before `row` that lead into it, from left to right.
std::vector<int> entriesOf(const Grid &grid, int row) {
  std::vector<int> entries;
  for (const int slot : grid.rows[row])
    entries.insert(entries.end(), grid.slots[slot].above.begin(), grid.slots[slot].above.end());
  std::ranges::sort(entries, {}, [&](int slot) { return grid.slots[slot].x; });
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  return entries;
}

Piece pieceOf(const Grid &grid, const std::vector<int> &slots, size_t entryCount) {
  Piece piece;
  std::unordered_map<int, int> cells;
  const int firstRow = grid.slots[slots.front()].row;
  for (const int index : slots) {
    const Grid::Slot &slot = grid.slots[index];
    const int cell = cells[index] = static_cast<int>(piece.cells.size());
    if (piece.cells.size() >= entryCount)
      for (const int above : slot.above)
        piece.links.push_back({cells.at(above), cell, weightOf(grid.slots[above], slot)});
    piece.cells.push_back({slot.row - firstRow, static_cast<int>(std::ceil(slot.width))});
  }
  return piece;
}

/// Places the rows from `begin` to `end`. The slots that lead into them take part once more, and
/// the piece is then moved to where those really are.
void placePiece(Grid &grid, int begin, int end, Placer &placer) {
  std::vector<int> slots = entriesOf(grid, begin);
  const size_t entryCount = slots.size();
  for (int row = begin; row < end; ++row)
    slots.insert(slots.end(), grid.rows[row].begin(), grid.rows[row].end());
  const std::vector<double> centres = placer.place(pieceOf(grid, slots, entryCount));

  struct Fit {
    double direction = 1;
    double shift = 0;
    double cost = 0;
  };
  const auto fit = [&](double direction) {
    const auto offset = [&](size_t at) {
      return grid.slots[slots[at]].x - direction * centres[at];
    };
    const auto [left, right] = std::ranges::minmax(centres);
    Fit result{direction,
               entryCount > 0 ? offset(entryCount / 2) : -direction * (left + right) / 2};
    for (size_t at = 0; at < entryCount; ++at)
      result.cost += std::abs(offset(at) - result.shift);
    const double drift = std::abs(direction * centres.back() + result.shift);
    result.cost += std::max(0.0, drift - toleratedDrift) / 100;
    return result;
  };
  const Fit best = std::ranges::min(fit(1), fit(-1), {}, &Fit::cost);
  for (size_t at = entryCount; at < slots.size(); ++at)
    grid.slots[slots[at]].x = best.direction * centres[at] + best.shift;
}

} // namespace

Layout layOut(const Diagram &diagram, Placer &placer, const Job &job) {
  if (diagram.boxes.empty())
    return {};
  const Plan plan = planRows(diagram, cutIntoPieces(diagram));
  Grid grid = makeGrid(plan);
  const size_t pieceCount = plan.pieceStarts.size() - 1;
  for (size_t piece = 0; piece < pieceCount; ++piece) {
    job.report("Laying out the graph", piece, pieceCount);
    placePiece(grid, plan.pieceStarts[piece], plan.pieceStarts[piece + 1], placer);
  }
  const std::vector<Band> bands = stackRows(plan, grid);
  std::vector<Route> routes = routeEdges(plan, grid, bands);

  Layout layout{.routes = std::vector<Route>(diagram.edges.size()), .stubs = plan.stubs};
  for (size_t index = 0; index < grid.slots.size(); ++index) {
    const Grid::Slot &slot = grid.slots[index];
    const double top = bands[slot.row].top;
    const Rect rect{slot.x - slot.width / 2, top, slot.x + slot.width / 2,
                    top + (slot.isLane ? 0 : plan.boxes[index].height)};
    layout.bounds = index == 0 ? rect : layout.bounds.united(rect);
    if (index < diagram.boxes.size())
      layout.boxes.push_back(rect);
    else if (!slot.isLane)
      layout.stubs[index - diagram.boxes.size()].rect = rect;
  }
  const size_t drawnCount = plan.drawnEdges.size();
  for (size_t edge = 0; edge < routes.size(); ++edge)
    (edge < drawnCount ? layout.routes[plan.drawnEdges[edge]]
                       : layout.stubs[edge - drawnCount].route) = std::move(routes[edge]);
  return layout;
}

} // namespace quantlens::layout
