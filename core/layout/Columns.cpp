#include "core/layout/Columns.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>
#include <span>

namespace quantlens::layout {
namespace {

constexpr double boxSpacing = 24;
constexpr double laneSpacing = 14;
/// A column bends inwards only to save this much room in each row, and in all its rows together.
constexpr double smallestBend = 260;
constexpr double smallestSaving = 1500;

/// The slots on one side of the spine. Distances are measured from the spine, outwards.
class Flank {
public:
  Flank(Grid &grid, const std::vector<int> &spine, int direction)
      : grid_(grid), direction_(direction), cells_(grid.slots.size()) {
    for (const auto [row, middle] : llvm::zip_equal(grid.rows, spine)) {
      const size_t first = slots_.size();
      int inner = middle;
      for (auto at = llvm::find(row, middle) - row.begin() + direction;
           at >= 0 && at < std::ssize(row); at += direction) {
        cells_[row[at]] = {.rank = cells_[inner].rank + 1, .inner = inner};
        inner = cells_[inner].outer = slots_.emplace_back(row[at]);
      }
      alignWithRowAbove(std::span(slots_).subspan(first));
    }
  }

  void place() {
    packColumns();
    for (const std::span<const int> run : llvm::reverse(runs_))
      moveTowardsLinks(run);
  }

private:
  struct Cell {
    /// 1 next to the spine; 0 for a slot that is not of this flank.
    int rank = 0;
    int inner = none;
    int outer = none;
    /// The top of its column, and the next slot down.
    int head = none;
    int next = none;
    /// For a head, the slots of its column whose inner neighbours are still to be placed.
    int waiting = 0;
  };

  struct Link {
    int urgency = 0;
    int lowerRank = 0;
    int upperRank = 0;
    int upper = 0;
    int lower = 0;

    auto operator<=>(const Link &) const = default;
  };

  /// Lanes are straight above all, then chains; boxes line up with boxes rather than with lanes.
  static int urgencyOf(const Grid::Slot &upper, const Grid::Slot &lower) {
    if (upper.isLane && lower.isLane)
      return 0;
    if (upper.below.size() == 1 && lower.above.size() == 1)
      return 1;
    return upper.isLane || lower.isLane ? 3 : 2;
  }

  /// Continues the columns of the row above along links that do not cross each other.
  void alignWithRowAbove(std::span<const int> row) {
    llvm::SmallVector<Link, 16> links;
    for (const int lower : row)
      for (const int upper : grid_.slots[lower].above)
        if (cells_[upper].rank > 0)
          links.push_back({urgencyOf(grid_.slots[upper], grid_.slots[lower]), cells_[lower].rank,
                           cells_[upper].rank, upper, lower});
    std::ranges::sort(links);
    llvm::SmallVector<Link, 16> straight;
    for (const Link &link : links) {
      const auto isApart = [&](const Link &other) {
        return (link.upperRank - other.upperRank) * (link.lowerRank - other.lowerRank) > 0;
      };
      if (!std::ranges::all_of(straight, isApart))
        continue;
      straight.push_back(link);
      cells_[link.upper].next = link.lower;
      cells_[link.lower].head = cells_[link.upper].head;
    }
    for (const int slot : row) {
      Cell &cell = cells_[slot];
      if (cell.head == none)
        cell.head = slot;
      cells_[cell.head].waiting += cell.rank > 1;
    }
  }

  double distanceOf(int slot) const { return direction_ * grid_.slots[slot].x; }

  double separationOf(int inner, int outer) const {
    const Grid::Slot &a = grid_.slots[direction_ > 0 ? inner : outer];
    const Grid::Slot &b = grid_.slots[direction_ > 0 ? outer : inner];
    return a.extent.right - b.extent.left + (a.isLane && b.isLane ? laneSpacing : boxSpacing);
  }

  double leastDistanceOf(int slot) const {
    return distanceOf(cells_[slot].inner) + separationOf(cells_[slot].inner, slot);
  }

  double leastDistanceOf(std::span<const int> run) const {
    double distance = 0;
    for (const int slot : run)
      distance = std::max(distance, leastDistanceOf(slot));
    return distance;
  }

  void move(std::span<const int> run, double distance) {
    for (const int slot : run)
      grid_.slots[slot].x = direction_ * distance;
  }

  /// Each after those that stand between it and the spine.
  void packColumns() {
    std::vector<int> ready;
    for (const int slot : slots_)
      if (cells_[slot].head == slot && cells_[slot].waiting == 0)
        ready.push_back(slot);
    // The same slots are listed anew, column by column, and so never move in memory.
    for (auto end = slots_.begin(); !ready.empty();) {
      const auto begin = end;
      int slot = ready.back();
      ready.pop_back();
      for (; slot != none; slot = cells_[slot].next) {
        *end++ = slot;
        if (const int outer = cells_[slot].outer;
            outer != none && --cells_[cells_[outer].head].waiting == 0)
          ready.push_back(cells_[outer].head);
      }
      pack({begin, end});
    }
  }

  /// Straight, but for the stretches that would leave a large hole. Without those bends, columns
  /// that overlap like tiles would push each other outwards for ever.
  void pack(std::span<const int> column) {
    const double distance = leastDistanceOf(column);
    const auto hasRoom = [&](int slot) { return leastDistanceOf(slot) < distance - smallestBend; };
    const auto keepStraight = [&](std::span<const int> run) {
      move(run, distance);
      if (!run.empty())
        runs_.push_back(run);
    };
    auto done = column.begin();
    for (auto end = done; end != column.end();) {
      const auto begin = std::find_if(end, column.end(), hasRoom);
      end = std::find_if_not(begin, column.end(), hasRoom);
      const std::span hole(begin, end);
      if ((distance - leastDistanceOf(hole)) * static_cast<double>(hole.size()) < smallestSaving)
        continue;
      keepStraight({done, begin});
      pack(hole);
      done = end;
    }
    keepStraight({done, column.end()});
  }

  /// A run that is linked mostly to slots further out follows them as far as there is room.
  void moveTowardsLinks(std::span<const int> run) {
    llvm::SmallVector<double, 16> pulls;
    double limit = std::numeric_limits<double>::infinity();
    for (size_t at = 0; at < run.size(); ++at) {
      const Grid::Slot &slot = grid_.slots[run[at]];
      for (const int above : slot.above)
        if (at == 0 || above != run[at - 1])
          pulls.push_back(distanceOf(above));
      for (const int below : slot.below)
        if (at + 1 == run.size() || below != run[at + 1])
          pulls.push_back(distanceOf(below));
      if (const int outer = cells_[run[at]].outer; outer != none)
        limit = std::min(limit, distanceOf(outer) - separationOf(run[at], outer));
    }
    if (pulls.empty())
      return;
    std::ranges::sort(pulls);
    move(run, std::max(distanceOf(run.front()), std::min(pulls[(pulls.size() - 1) / 2], limit)));
  }

  Grid &grid_;
  int direction_;
  std::vector<Cell> cells_;
  std::vector<int> slots_;
  /// The straight parts of the columns, inner ones first.
  std::vector<std::span<const int>> runs_;
};

} // namespace

void placeColumns(Grid &grid, const std::vector<int> &spine) {
  for (const int direction : {-1, 1})
    Flank(grid, spine, direction).place();
}

} // namespace quantlens::layout
