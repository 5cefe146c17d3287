#include "core/layout/Tiers.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace quantlens::layout {
namespace {

constexpr int longestRow = 48;

/// A topological order in which neighbours stand close together, which a file's own order does not
/// promise. On the trunk, which leads to the deepest end, each box follows its sources, the
/// deepest first. A side branch follows as soon as it can.
class ReadingOrder {
public:
  ReadingOrder(size_t count, const std::vector<Edge> &edges) : boxes_(count) {
    for (const Edge &edge : edges) {
      boxes_[edge.to].sources.push_back(edge.from);
      boxes_[edge.from].targets.push_back(edge.to);
    }
    const std::vector<int> ends = sortByDepth();
    boxes_[ends.front()].isOnTrunk = true;
    for (int box = ends.front(); box >= 0; --box)
      for (const int source : boxes_[box].sources)
        boxes_[source].isOnTrunk |= boxes_[box].isOnTrunk;
    for (const int end : ends)
      listAfterSources(end);
  }

  std::vector<int> take() { return std::move(order_); }

private:
  struct Box {
    std::vector<int> sources;
    std::vector<int> targets;
    int depth = 0;
    size_t sourcesVisited = 0;
    size_t sourcesListed = 0;
    bool isOnTrunk = false;
    bool isListed = false;
  };

  /// Sorts each box's sources, and returns the boxes without targets, the deepest first.
  std::vector<int> sortByDepth() {
    const auto deepestFirst = [&](int box) { return std::pair(-boxes_[box].depth, box); };
    std::vector<int> ends;
    for (int index = 0; index < std::ssize(boxes_); ++index) {
      Box &box = boxes_[index];
      std::ranges::sort(box.sources, {}, deepestFirst);
      box.depth = box.sources.empty() ? 0 : boxes_[box.sources.front()].depth + 1;
      if (box.targets.empty())
        ends.push_back(index);
    }
    std::ranges::sort(ends, {}, deepestFirst);
    return ends;
  }

  void listAfterSources(int end) {
    for (std::vector<int> path{end}; !path.empty();) {
      Box &box = boxes_[path.back()];
      if (box.isListed)
        path.pop_back();
      else if (box.sourcesVisited < box.sources.size())
        path.push_back(box.sources[box.sourcesVisited++]);
      else
        listWithSideBranches(path.back());
    }
  }

  void listWithSideBranches(int first) {
    for (std::vector<int> ready{first}; !ready.empty();) {
      order_.push_back(ready.back());
      ready.pop_back();
      Box &box = boxes_[order_.back()];
      box.isListed = true;
      for (const int index : llvm::reverse(box.targets))
        if (Box &target = boxes_[index];
            ++target.sourcesListed == target.sources.size() && !target.isOnTrunk)
          ready.push_back(index);
    }
  }

  std::vector<Box> boxes_;
  std::vector<int> order_;
};

} // namespace

std::vector<int> cutIntoTiers(const std::vector<Edge> &edges, const std::vector<int> &rows) {
  struct Tally {
    int tier = 0;
    int boxes = 0;
  };
  std::vector<Tally> tallies(std::ranges::max(rows) + 1);
  std::vector<int> tiers(rows.size());
  if (std::ranges::all_of(rows, [&](int row) { return ++tallies[row].boxes <= longestRow; }))
    return tiers;

  std::ranges::fill(tallies, Tally());
  int tier = 0;
  for (const int box : ReadingOrder(rows.size(), edges).take()) {
    Tally &tally = tallies[rows[box]];
    if (tally.tier == tier && tally.boxes == longestRow)
      ++tier;
    tally = {tier, tally.tier == tier ? tally.boxes + 1 : 1};
    tiers[box] = tier;
  }
  return tiers;
}

} // namespace quantlens::layout
