#include "core/layout/Spine.h"

#include <algorithm>
#include <cstdlib>

namespace quantlens::layout {
namespace {

/// In boxes that stand on one side of the spine with none opposite.
constexpr int laneCost = 8;
constexpr int breakCost = 100;

} // namespace

std::vector<int> findSpine(const Grid &grid) {
  // The cheapest path that ends in each slot.
  std::vector<int> costs(grid.slots.size());
  std::vector<int> previous(grid.slots.size(), -1);
  const auto costOf = [&](int slot) { return costs[slot]; };
  const auto isBox = [&](int slot) { return !grid.slots[slot].isLane; };
  int cheapest = -1;
  for (const Grid::Links &row : grid.rows) {
    int boxesLeft = 0;
    int boxesRight = static_cast<int>(std::ranges::count_if(row, isBox));
    for (const int slot : row) {
      int &cost = costs[slot];
      cost = cheapest < 0 ? 0 : costs[cheapest] + breakCost;
      previous[slot] = cheapest;
      for (const int above : grid.slots[slot].above)
        if (costs[above] < cost) {
          cost = costs[above];
          previous[slot] = above;
        }
      boxesRight -= isBox(slot);
      cost += std::abs(boxesLeft - boxesRight) + (isBox(slot) ? 0 : laneCost);
      boxesLeft += isBox(slot);
    }
    cheapest = std::ranges::min(row, {}, costOf);
  }

  std::vector<int> spine;
  for (int slot = cheapest; slot >= 0; slot = previous[slot])
    spine.push_back(slot);
  std::ranges::reverse(spine);
  return spine;
}

} // namespace quantlens::layout
