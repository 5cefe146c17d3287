#include "core/layout/Order.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <span>

namespace quantlens::layout {
namespace {

/// In cells, for a piece that does not end by itself in a row of one slot.
constexpr size_t smallestPiece = 200;
constexpr size_t largestPiece = 500;
/// `dot` cannot be interrupted, and would take too long over more for a cancel to wait.
constexpr size_t mostLinks = 1000;
/// In links of small pieces.
constexpr double wholeEffort = 40'000;

/// Each run has a cost of its own, and the links of a large piece cost more than those of a small.
double costOf(const Piece &piece) {
  const auto links = static_cast<double>(piece.links.size());
  return 10 + links + links * links / 200;
}

/// Lists slots as a walk meets them that goes upwards from each end, the lowest first. This is the
/// order in which `dot` hears of them, and casts on the way do not change it.
void listFromEnds(Grid &grid) {
  std::vector<int> pending;
  for (Grid::Links &row : grid.rows) {
    for (const int slot : llvm::reverse(row))
      if (grid.slots[slot].below.empty())
        pending.push_back(slot);
    row.clear();
  }
  std::vector<bool> isListed(grid.slots.size());
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    if (isListed[index])
      continue;
    isListed[index] = true;
    grid.rows[grid.slots[index].row].push_back(index);
    llvm::append_range(pending, llvm::reverse(grid.slots[index].above));
  }
}

class RowSorter {
public:
  RowSorter(Grid &grid, bool keepsTopRow, Effort &effort)
      : grid_(grid), keepsTopRow_(keepsTopRow), effort_(effort), cells_(grid.slots.size()) {}

  /// The last row of the piece that starts at `first`: the next with one slot, else a narrow one.
  int endOfPiece(int first) const {
    const int last = static_cast<int>(grid_.rows.size()) - 1;
    int narrowest = first + 1;
    for (size_t row = first + 1, cells = 0; cells < largestPiece; ++row) {
      const size_t size = grid_.rows[row].size();
      if (size == 1 || std::cmp_equal(row, last))
        return static_cast<int>(row);
      if (cells < smallestPiece || size <= grid_.rows[narrowest].size())
        narrowest = static_cast<int>(row);
      size_t links = 0;
      for (const int slot : grid_.rows[row])
        links += grid_.slots[slot].above.size();
      // Densely linked cells count for more.
      cells += runsParallel(static_cast<int>(row)) ? 0 : std::max(size, 2 * links / 3);
    }
    return narrowest;
  }

  /// Row `first` has its order already, unless it is the top one and need not be kept.
  void sort(int first, int last) {
    const Piece piece = pieceOf(first, last);
    if (piece.cellCount == 1)
      return;
    const std::optional<std::vector<int>> keys =
        effort_.spendOn(piece) ? orderWithDot(piece) : std::nullopt;
    if (!keys) {
      sortRoughly(first, last);
      return;
    }
    const int begin = piece.entryCount > 0 ? first + 1 : first;
    const std::span rows = std::span(grid_.rows).subspan(begin, last + 1 - begin);
    int64_t agreement = 0;
    for (Grid::Links &row : rows) {
      const Grid::Links listed = row;
      std::ranges::sort(row, {}, [&](int slot) { return (*keys)[cells_[slot]]; });
      const int64_t end = std::ssize(row) - 1;
      for (const auto [place, slot] : llvm::enumerate(row))
        agreement += (2 * static_cast<int64_t>(place) - end) *
                     (2 * (llvm::find(listed, slot) - listed.begin()) - end);
    }
    // A mirror image is as good to `dot`, but would make a block flip from one step to the next.
    if (agreement < 0 && piece.entryCount <= 1)
      std::ranges::for_each(rows, std::ranges::reverse);
  }

private:
  /// Each slot goes to the mean position of its neighbours: those above, below, and above again.
  void sortRoughly(int first, int last) {
    for (int row = first + 1; row <= last; ++row)
      sortBy(row, row - 1, &Grid::Slot::above);
    for (int row = last - 1; row > first; --row)
      sortBy(row, row + 1, &Grid::Slot::below);
    for (int row = first + 1; row <= last; ++row)
      sortBy(row, row - 1, &Grid::Slot::above);
  }

  void sortBy(int row, int neighbouringRow, Grid::Links Grid::Slot::*neighbours) {
    for (const auto [position, slot] : llvm::enumerate(grid_.rows[neighbouringRow]))
      cells_[slot] = static_cast<int>(position);
    llvm::SmallVector<std::tuple<double, size_t, int>, 32> means;
    // One without neighbours stays beside the slot before it.
    double mean = 0;
    for (const int slot : grid_.rows[row]) {
      if (const Grid::Links &links = grid_.slots[slot].*neighbours; !links.empty()) {
        mean = 0;
        for (const int link : links)
          mean += cells_[link];
        mean /= static_cast<double>(links.size());
      }
      means.emplace_back(mean, means.size(), slot);
    }
    std::ranges::sort(means);
    for (const auto [slot, sorted] : llvm::zip_equal(grid_.rows[row], means))
      slot = std::get<int>(sorted);
  }

  /// Each slot continues one of the row before, so the two rows have one order.
  bool runsParallel(int row) const {
    return grid_.rows[row].size() == grid_.rows[row - 1].size() &&
           std::ranges::all_of(grid_.rows[row], [&](int slot) {
             const Grid::Links &above = grid_.slots[slot].above;
             return above.size() == 1 && grid_.slots[above.front()].below.size() == 1;
           });
  }

  /// Rows that run parallel share their cells.
  Piece pieceOf(int first, int last) {
    Piece piece{.entryCount =
                    first == 0 && !keepsTopRow_ ? 0 : static_cast<int>(grid_.rows[first].size())};
    for (int row = first; row <= last; ++row) {
      const bool isShared = row > first && runsParallel(row);
      for (const int slot : grid_.rows[row]) {
        const Grid::Links &sources = grid_.slots[slot].above;
        cells_[slot] = isShared ? cells_[sources.front()] : piece.cellCount++;
        if (row > first && !isShared)
          for (const int source : sources)
            piece.links.emplace_back(cells_[source], cells_[slot]);
      }
    }
    std::ranges::sort(piece.links);
    return piece;
  }

  Grid &grid_;
  bool keepsTopRow_;
  Effort &effort_;
  /// Of each slot, in the piece or the row at hand.
  std::vector<int> cells_;
};

} // namespace

Effort::Effort(double share) : left_(share * wholeEffort) {}

bool Effort::spendOn(const Piece &piece) {
  const size_t hash = llvm::hash_combine(piece.entryCount, llvm::hash_combine_range(piece.links));
  if (paid_.contains(hash))
    return true;
  if (piece.links.size() > mostLinks || costOf(piece) > left_)
    return false;
  left_ -= costOf(piece);
  paid_.insert(hash);
  return true;
}

void orderRows(Grid &grid, const GateOrder &gates, Effort &effort, const Job &job) {
  if (!gates.outlets.empty())
    grid.rows.back() = gates.outlets;
  listFromEnds(grid);
  if (!gates.inlets.empty())
    grid.rows.front() = gates.inlets;
  RowSorter sorter(grid, !gates.inlets.empty(), effort);
  for (int first = 0; first + 1 < std::ssize(grid.rows);) {
    job.throwIfCancelled();
    const int last = sorter.endOfPiece(first);
    sorter.sort(first, last);
    first = last;
  }
}

} // namespace quantlens::layout
