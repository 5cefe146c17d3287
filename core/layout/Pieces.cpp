#include "core/layout/Pieces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

namespace quantlens::layout {
namespace {

constexpr int smallestPiece = 32;
constexpr int largestPiece = 112;
/// A longer edge is cut wherever the cuts fall, so it has no say in them.
constexpr int longestRelevantEdge = 2 * largestPiece;

/// A topological order in which neighbours stand close together, which a file's own order does not
/// promise. On the trunk, which leads to the deepest end, each box follows its sources, the
/// deepest first. A side branch follows as soon as it can.
class ReadingOrder {
public:
  explicit ReadingOrder(const Diagram &diagram) : boxes_(diagram.boxes.size()) {
    for (const Edge &edge : diagram.edges) {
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

/// For each position in `order`, the number of boxes whose edges a cut just before it would sever.
std::vector<int> cutCosts(const Diagram &diagram, const std::vector<int> &order) {
  std::vector<int> position(order.size());
  for (size_t at = 0; at < order.size(); ++at)
    position[order[at]] = static_cast<int>(at);
  std::vector<int> lastUse = position;
  for (const Edge &edge : diagram.edges)
    if (position[edge.to] - position[edge.from] <= longestRelevantEdge)
      lastUse[edge.from] = std::max(lastUse[edge.from], position[edge.to]);
  std::vector<int> costs(order.size() + 1);
  for (size_t box = 0; box < order.size(); ++box) {
    ++costs[position[box] + 1];
    --costs[lastUse[box] + 1];
  }
  std::partial_sum(costs.begin(), costs.end(), costs.begin());
  return costs;
}

} // namespace

std::vector<int> cutIntoPieces(const Diagram &diagram) {
  const std::vector<int> order = ReadingOrder(diagram).take();
  const std::vector<int> costs = cutCosts(diagram, order);
  const int count = static_cast<int>(order.size());
  std::vector<int> pieces(count);
  for (int at = 0, piece = 0; at < count; ++piece) {
    int end = count;
    if (count - at > largestPiece) {
      const auto start = costs.begin() + at;
      end = static_cast<int>(std::min_element(start + smallestPiece, start + largestPiece) -
                             costs.begin());
    }
    for (; at < end; ++at)
      pieces[order[at]] = piece;
  }
  return pieces;
}

} // namespace quantlens::layout
