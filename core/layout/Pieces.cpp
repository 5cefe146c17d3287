#include "core/layout/Pieces.h"

#include <algorithm>
#include <numeric>

namespace quantlens::layout {
namespace {

constexpr int smallestPiece = 32;
constexpr int largestPiece = 112;
/// A longer edge is cut wherever the cuts fall, so it has no say in them.
constexpr int longestRelevantEdge = 2 * largestPiece;

/// A topological order in which neighbours stand close together, which a file's own order does not
/// promise: each box follows its sources, the deepest first, and a dead end follows at once.
std::vector<int> readingOrder(const Diagram &diagram) {
  const int count = static_cast<int>(diagram.boxes.size());
  std::vector<std::vector<int>> sources(count);
  std::vector<std::vector<int>> targets(count);
  for (const Edge &edge : diagram.edges) {
    sources[edge.to].push_back(edge.from);
    targets[edge.from].push_back(edge.to);
  }
  std::vector<int> depth(count);
  const auto deepestFirst = [&](int box) { return std::pair(-depth[box], box); };
  std::vector<int> ends;
  for (int box = 0; box < count; ++box) {
    std::ranges::sort(sources[box], {}, deepestFirst);
    depth[box] = sources[box].empty() ? 0 : depth[sources[box].front()] + 1;
    if (targets[box].empty())
      ends.push_back(box);
  }
  std::ranges::sort(ends, {}, deepestFirst);

  std::vector<int> order;
  std::vector<bool> isListed(count);
  const auto list = [&](int box) {
    if (!isListed[box])
      order.push_back(box);
    isListed[box] = true;
  };
  std::vector<size_t> sourcesSeen(count);
  std::vector<int> stack(ends.rbegin(), ends.rend());
  while (!stack.empty()) {
    const int box = stack.back();
    if (sourcesSeen[box] < sources[box].size()) {
      if (const int source = sources[box][sourcesSeen[box]++]; !isListed[source])
        stack.push_back(source);
      continue;
    }
    stack.pop_back();
    list(box);
    for (const int target : targets[box])
      if (targets[target].empty() && sources[target].size() == 1)
        list(target);
  }
  return order;
}

/// For each position in `order`, the number of edges that a cut just before it would sever.
std::vector<int> cutCosts(const Diagram &diagram, const std::vector<int> &order) {
  std::vector<int> position(order.size());
  for (size_t at = 0; at < order.size(); ++at)
    position[order[at]] = static_cast<int>(at);
  std::vector<int> costs(order.size() + 1);
  for (const Edge &edge : diagram.edges) {
    if (position[edge.to] - position[edge.from] > longestRelevantEdge)
      continue;
    ++costs[position[edge.from] + 1];
    --costs[position[edge.to] + 1];
  }
  std::partial_sum(costs.begin(), costs.end(), costs.begin());
  return costs;
}

} // namespace

std::vector<int> cutIntoPieces(const Diagram &diagram) {
  const std::vector<int> order = readingOrder(diagram);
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
