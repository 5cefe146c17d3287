#include "core/layout/Grid.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::layout {

Grid makeGrid(const Plan &plan) {
  Grid grid;
  grid.rows.resize(plan.rowCount);
  const auto add = [&](Grid::Slot slot) {
    grid.rows[slot.row].push_back(static_cast<int>(grid.slots.size()));
    grid.slots.push_back(std::move(slot));
    return static_cast<int>(grid.slots.size()) - 1;
  };
  for (const int row : plan.rows)
    add({.row = row});

  llvm::DenseMap<uint64_t, Grid::Links> lanes;
  for (const Edge &edge : plan.edges) {
    const int skipped = plan.rows[edge.to] - plan.rows[edge.from] - 1;
    int first = edge.to;
    int last = edge.from;
    if (skipped > 0) {
      Grid::Links &lane = lanes[portKey(edge)];
      while (std::ssize(lane) < skipped) {
        const int above = lane.empty() ? edge.from : lane.back();
        lane.push_back(add({.row = grid.slots[above].row + 1, .isLane = true, .above = {above}}));
      }
      first = lane.front();
      last = lane[skipped - 1];
    }
    grid.slots[edge.to].above.push_back(last);
    grid.firstSlots.push_back(first);
    grid.lastSlots.push_back(last);
  }
  for (int slot = 0; slot < std::ssize(grid.slots); ++slot)
    for (const int above : grid.slots[slot].above)
      grid.slots[above].below.push_back(slot);
  return grid;
}

} // namespace quantlens::layout
