#include "core/layout/Plan.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <unordered_map>

namespace quantlens::layout {
namespace {

/// In rows. Nobody follows a longer line by eye.
constexpr int longestEdge = 72;
/// Lines that pass one row side by side. This also bounds the work that `dot` is given.
constexpr int mostLanes = 16;

/// Gives each box the earliest row of its piece that its sources allow, which settles the height of
/// the pieces. Then all sink towards their targets, and all that have sources rise to them again:
/// an input ends up just above its first use, and the rest as early as can be. `order` is
/// topological.
void assignRows(Plan &plan, const std::vector<int> &pieces, const std::vector<int> &order) {
  const size_t count = plan.boxes.size();
  std::vector<std::vector<int>> sources(count);
  std::vector<std::vector<int>> targets(count);
  for (const Edge &edge : plan.edges) {
    sources[edge.to].push_back(edge.from);
    targets[edge.from].push_back(edge.to);
  }

  std::vector<int> &rows = plan.rows;
  std::vector<int> &starts = plan.pieceStarts;
  rows.assign(count, 0);
  starts.assign(std::ranges::max(pieces) + 2, 0);
  for (const int box : order) {
    for (const int source : sources[box])
      if (pieces[source] == pieces[box])
        rows[box] = std::max(rows[box], rows[source] + 1);
    starts[pieces[box] + 1] = std::max(starts[pieces[box] + 1], rows[box] + 1);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  for (const int box : llvm::reverse(order)) {
    rows[box] =
        targets[box].empty() ? starts[pieces[box]] + rows[box] : starts[pieces[box] + 1] - 1;
    for (const int target : targets[box])
      rows[box] = std::min(rows[box], rows[target] - 1);
  }
  for (const int box : order) {
    if (sources[box].empty())
      continue;
    rows[box] = starts[pieces[box]];
    for (const int source : sources[box])
      rows[box] = std::max(rows[box], rows[source] + 1);
  }
}

/// Hands out lanes to the shortest edges first; the edges that get none are far.
std::vector<bool> findFarEdges(const Plan &plan) {
  const auto span = [&](int edge) {
    return plan.rows[plan.edges[edge].to] - plan.rows[plan.edges[edge].from];
  };
  std::vector<int> byLength(plan.edges.size());
  std::iota(byLength.begin(), byLength.end(), 0);
  std::ranges::sort(byLength, {}, [&](int edge) { return std::pair(span(edge), edge); });

  std::vector<bool> isFar(plan.edges.size());
  std::vector<int> lanesInRow(plan.pieceStarts.back());
  std::unordered_map<uint64_t, int> laneEnds;
  for (const int index : byLength) {
    if (span(index) == 1)
      continue;
    const Edge &edge = plan.edges[index];
    int &laneEnd = laneEnds.try_emplace(portKey(edge), plan.rows[edge.from] + 1).first->second;
    const std::span passed(lanesInRow.begin() + laneEnd, lanesInRow.begin() + plan.rows[edge.to]);
    isFar[index] = span(index) > longestEdge ||
                   std::ranges::any_of(passed, [](int lanes) { return lanes >= mostLanes; });
    if (isFar[index])
      continue;
    for (int &lanes : passed)
      ++lanes;
    laneEnd = plan.rows[edge.to];
  }
  return isFar;
}

std::vector<Stub> stubsFor(const Diagram &diagram, const std::vector<bool> &isFar) {
  std::vector<Stub> stubs;
  std::vector<std::array<int, 2>> stubsOfBox(diagram.boxes.size(), {-1, -1});
  for (size_t edge = 0; edge < isFar.size(); ++edge) {
    if (!isFar[edge])
      continue;
    for (const bool isIncoming : {false, true}) {
      const int box = isIncoming ? diagram.edges[edge].to : diagram.edges[edge].from;
      int &stub = stubsOfBox[box][isIncoming ? 1 : 0];
      if (stub < 0) {
        stub = static_cast<int>(stubs.size());
        stubs.push_back({.box = box, .isIncoming = isIncoming});
      }
      stubs[stub].edges.push_back(static_cast<int>(edge));
    }
  }
  return stubs;
}

} // namespace

Plan planRows(const Diagram &diagram, const std::vector<int> &pieces) {
  Plan plan{.boxes = diagram.boxes, .edges = diagram.edges};
  std::vector<int> order(diagram.boxes.size());
  std::iota(order.begin(), order.end(), 0);
  assignRows(plan, pieces, order);
  const std::vector<bool> isFar = findFarEdges(plan);

  plan.edges.clear();
  for (size_t edge = 0; edge < isFar.size(); ++edge) {
    if (isFar[edge])
      continue;
    plan.edges.push_back(diagram.edges[edge]);
    plan.drawnEdges.push_back(static_cast<int>(edge));
  }
  plan.stubs = stubsFor(diagram, isFar);
  if (plan.stubs.empty())
    return plan;

  std::vector<int> piecesWithStubs = pieces;
  std::vector<int> incomingFirst;
  for (const Stub &stub : plan.stubs) {
    const int box = static_cast<int>(plan.boxes.size());
    plan.boxes.push_back(diagram.stubSize);
    plan.edges.push_back(stub.isIncoming ? Edge{box, stub.box} : Edge{stub.box, box});
    piecesWithStubs.push_back(pieces[stub.box]);
    (stub.isIncoming ? incomingFirst : order).push_back(box);
  }
  order.insert(order.begin(), incomingFirst.begin(), incomingFirst.end());
  assignRows(plan, piecesWithStubs, order);
  return plan;
}

} // namespace quantlens::layout
