#include "core/layout/Order.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <random>

namespace quantlens::layout {
namespace {

constexpr int sweepsPerAttempt = 4;
constexpr int mostAttempts = 12;
/// Shared by the attempts at one stretch of rows, so that a long one gets fewer.
constexpr int linksPerStretch = 48'000;

using Side = Grid::Links Grid::Slot::*;

/// Lists slots as a walk meets them that goes upwards from each end, the lowest first. That alone
/// untangles nested branches, which most models consist of.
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

/// One order for each row.
struct Ordering {
  explicit Ordering(const Grid &grid) : rows(grid.rows), places(grid.slots.size()) {
    for (int row = 0; row < std::ssize(rows); ++row)
      renumber(row);
  }

  void renumber(int row) {
    for (const auto [place, slot] : llvm::enumerate(rows[row]))
      places[slot] = static_cast<int>(place);
  }

  std::vector<Grid::Links> rows;
  /// Of each slot in its row.
  std::vector<int> places;
};

/// Sweeps a trial ordering up and down, from several starts, and keeps whichever of its rows do
/// better than the best so far. So each knot is undone by itself, and the rest stays as it was.
class Untangler {
public:
  explicit Untangler(const Grid &grid) : grid_(grid), best_(grid), trial_(best_) {}

  void untangle(int begin, int end, const Job &job) {
    begin_ = begin;
    end_ = end;
    int crossings = 0;
    int linkCount = 0;
    for (int row = begin + 1; row < end; ++row) {
      crossings += crossingsAbove(row, best_, best_);
      for (const int slot : best_.rows[row])
        linkCount += static_cast<int>(grid_.slots[slot].above.size());
    }
    if (crossings == 0)
      return;
    search(std::clamp(linksPerStretch / linkCount, 1, mostAttempts), job);
    if (isMirrored())
      changeRows(best_, std::ranges::reverse);
  }

  std::vector<Grid::Links> take() { return std::move(best_.rows); }

private:
  void search(int attempts, const Job &job) {
    std::minstd_rand random;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (attempt > 0)
        changeRows(trial_, [&](Grid::Links &row) { std::ranges::shuffle(row, random); });
      for (int sweep = 0; sweep < sweepsPerAttempt; ++sweep) {
        job.throwIfCancelled();
        sweepTrial(/*isDownwards=*/(attempt + sweep) % 2 == 0);
        if (keepBetterRows() == 0)
          return;
      }
      changeRows(trial_, std::ranges::reverse);
      keepBetterRows();
    }
  }

  /// Against the grid's own order. A mirror image has as many crossings, so chance would otherwise
  /// decide between the two, and anew after each step.
  bool isMirrored() const {
    int64_t agreement = 0;
    for (int row = begin_; row < end_; ++row) {
      const Grid::Links &slots = grid_.rows[row];
      const int last = static_cast<int>(slots.size()) - 1;
      for (int place = 0; place <= last; ++place)
        agreement += (2 * place - last) * (2 * best_.places[slots[place]] - last);
    }
    return agreement < 0;
  }

  int crossingsAbove(int row, const Ordering &upper, const Ordering &lower) {
    // For each place in the upper row, the links so far that start to the right of it.
    passing_.assign(upper.rows[row - 1].size(), 0);
    int crossings = 0;
    for (const int slot : lower.rows[row]) {
      const Grid::Links &sources = grid_.slots[slot].above;
      for (const int source : sources)
        crossings += passing_[upper.places[source]];
      for (const int source : sources)
        for (int place = upper.places[source]; place-- > 0;)
          ++passing_[place];
    }
    return crossings;
  }

  template <typename Change>
  void changeRows(Ordering &ordering, Change change) const {
    for (int row = begin_; row < end_; ++row) {
      change(ordering.rows[row]);
      ordering.renumber(row);
    }
  }

  void sweepTrial(bool isDownwards) {
    for (int step = 1; step < end_ - begin_; ++step)
      sortByNeighbours(isDownwards ? begin_ + step : end_ - 1 - step,
                       isDownwards ? &Grid::Slot::above : &Grid::Slot::below);
    for (int step = 0; step < end_ - begin_; ++step)
      swapNeighbours(isDownwards ? end_ - 1 - step : begin_ + step);
  }

  /// By the mean place of the slots that they are linked to. One without any follows its left
  /// neighbour.
  void sortByNeighbours(int row, Side side) {
    keys_.clear();
    double mean = -1;
    for (const int slot : trial_.rows[row]) {
      if (const Grid::Links &links = grid_.slots[slot].*side; !links.empty()) {
        mean = 0;
        for (const int other : links)
          mean += trial_.places[other];
        mean /= static_cast<double>(links.size());
      }
      keys_.emplace_back(mean, trial_.places[slot], slot);
    }
    std::ranges::sort(keys_);
    for (size_t place = 0; place < keys_.size(); ++place)
      trial_.rows[row][place] = std::get<2>(keys_[place]);
    trial_.renumber(row);
  }

  /// How many crossings fewer there would be if two neighbours changed places.
  int gainOfSwap(int left, int right) const {
    int gain = 0;
    for (const Side side : {&Grid::Slot::above, &Grid::Slot::below})
      for (const int a : grid_.slots[left].*side)
        for (const int b : grid_.slots[right].*side)
          gain += std::clamp(trial_.places[a] - trial_.places[b], -1, 1);
    return gain;
  }

  void swapNeighbours(int row) {
    Grid::Links &slots = trial_.rows[row];
    for (size_t next = 1; next < slots.size(); ++next)
      for (size_t at = next; at > 0 && gainOfSwap(slots[at - 1], slots[at]) > 0; --at)
        std::swap(slots[at - 1], slots[at]);
    trial_.renumber(row);
  }

  /// Takes each row from whichever ordering gives the fewest crossings in all, and returns those.
  int keepBetterRows() {
    const std::array<const Ordering *, 2> choices = {&best_, &trial_};
    // Crossings, then rows changed: with the last row so far taken from either choice.
    using Cost = std::pair<int, int>;
    std::array<Cost, 2> costs = {Cost{0, 0}, Cost{0, 1}};
    std::vector<std::array<int, 2>> choiceAbove(end_ - begin_);
    for (int row = begin_ + 1; row < end_; ++row) {
      const std::array<Cost, 2> before = costs;
      for (const int lower : {0, 1}) {
        const auto costVia = [&](int upper) {
          return Cost{before[upper].first + crossingsAbove(row, *choices[upper], *choices[lower]),
                      before[upper].second + lower};
        };
        std::tie(costs[lower], choiceAbove[row - begin_][lower]) =
            std::min(std::pair(costVia(0), 0), std::pair(costVia(1), 1));
      }
    }
    int choice = costs[1] < costs[0] ? 1 : 0;
    const int crossings = costs[choice].first;
    for (int row = end_; row-- > begin_; choice = choiceAbove[row - begin_][choice])
      if (choices[choice] == &trial_) {
        best_.rows[row] = trial_.rows[row];
        best_.renumber(row);
      }
    return crossings;
  }

  const Grid &grid_;
  Ordering best_;
  Ordering trial_;
  int begin_ = 0;
  int end_ = 0;
  std::vector<int> passing_;
  std::vector<std::tuple<double, int, int>> keys_;
};

} // namespace

void orderRows(Grid &grid, const Job &job) {
  listFromEnds(grid);
  Untangler untangler(grid);
  // Nothing crosses next to a row of one slot, so the stretches between those are independent.
  const int count = static_cast<int>(grid.rows.size());
  for (int begin = 0, end = 0; begin < count; begin = ++end) {
    while (end < count && grid.rows[end].size() > 1)
      ++end;
    untangler.untangle(begin, end, job);
  }
  grid.rows = untangler.take();
}

} // namespace quantlens::layout
