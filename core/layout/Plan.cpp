#include "core/layout/Plan.h"

#include "core/layout/Tiers.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>

namespace quantlens::layout {
namespace {

/// In rows. Nobody follows a longer line by eye.
constexpr int longestEdge = 160;
/// Lines that pass one row side by side.
constexpr int mostLanes = 16;
/// A box with this many targets, such as a mask, is a bus.
constexpr int fewestBusTargets = 4;
/// Rows that a branch off a bus could sink, times the targets of that bus.
constexpr int smallestBusSaving = 96;

using Neighbours = std::vector<llvm::SmallVector<int, 4>>;

/// The branches off a bus would each need a lane to where they are used. Sunk to there, they share
/// the lane of the bus.
void sinkBusBranches(std::vector<int> &rows, const std::vector<int> &latestInTier,
                     const Neighbours &sources, const Neighbours &targets,
                     const std::vector<int> &order) {
  // The targets of the smallest bus that feeds a box; 0 if anything else does.
  std::vector<int64_t> busSizes(rows.size(), std::numeric_limits<int>::max());
  for (const int box : order)
    for (const int source : sources[box]) {
      const int64_t count = std::ssize(targets[source]);
      const int64_t inherited = count == 1 ? busSizes[source] : 0;
      busSizes[box] = std::min(busSizes[box], count >= fewestBusTargets ? count : inherited);
    }
  for (const int box : llvm::reverse(order)) {
    int latest = latestInTier[box];
    for (const int target : targets[box])
      latest = std::min(latest, rows[target] - 1);
    if (!targets[box].empty() && (latest - rows[box]) * busSizes[box] >= smallestBusSaving)
      rows[box] = latest;
  }
}

/// The boxes that depend on the start of the longest path.
std::vector<bool> findMainStream(const std::vector<int> &depths, const Neighbours &sources,
                                 const std::vector<int> &order) {
  const auto depthOf = [&](int box) { return depths[box]; };
  int start = std::ranges::max(order, {}, depthOf);
  while (!sources[start].empty())
    start = std::ranges::max(sources[start], {}, depthOf);
  std::vector<bool> isMain(depths.size());
  for (const int box : order)
    isMain[box] = box == start || llvm::any_of(sources[box], [&](int at) { return isMain[at]; });
  return isMain;
}

/// Gives each box the earliest row of its tier that its sources allow, which settles the height of
/// the tiers. Then those off the main stream sink towards their targets, and all that have sources
/// rise to them again: a side input ends up just above its first use, and the rest as early as can
/// be. `order` is topological.
void assignRows(Plan &plan, const std::vector<int> &tiers, const std::vector<int> &order) {
  const size_t count = plan.boxes.size();
  Neighbours sources(count);
  Neighbours targets(count);
  for (const Edge &edge : plan.edges) {
    sources[edge.to].push_back(edge.from);
    targets[edge.from].push_back(edge.to);
  }

  std::vector<int> &rows = plan.rows;
  rows.assign(count, 0);
  std::vector<int> starts(std::ranges::max(tiers) + 2);
  for (const int box : order) {
    for (const int source : sources[box])
      if (tiers[source] == tiers[box])
        rows[box] = std::max(rows[box], rows[source] + 1);
    starts[tiers[box] + 1] = std::max(starts[tiers[box] + 1], rows[box] + 1);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  plan.rowCount = starts.back();

  const std::vector<bool> isMain = findMainStream(rows, sources, order);
  std::vector<int> latestInTier(count);
  for (const int box : llvm::reverse(order)) {
    latestInTier[box] = starts[tiers[box] + 1] - 1;
    rows[box] =
        isMain[box] || targets[box].empty() ? starts[tiers[box]] + rows[box] : latestInTier[box];
    for (const int target : targets[box])
      rows[box] = std::min(rows[box], rows[target] - 1);
  }
  for (const int box : order) {
    if (sources[box].empty())
      continue;
    rows[box] = starts[tiers[box]];
    for (const int source : sources[box])
      rows[box] = std::max(rows[box], rows[source] + 1);
  }
  sinkBusBranches(rows, latestInTier, sources, targets, order);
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
  std::vector<int> lanesInRow(plan.rowCount);
  llvm::DenseMap<uint64_t, int> laneEnds;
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

Plan planRows(const Diagram &diagram) {
  Plan plan{.boxes = diagram.boxes, .edges = diagram.edges};
  std::vector<int> order(diagram.boxes.size());
  std::iota(order.begin(), order.end(), 0);
  assignRows(plan, std::vector<int>(order.size()), order);
  std::vector<int> tiers = cutIntoTiers(diagram, plan.rows);
  if (std::ranges::max(tiers) > 0)
    assignRows(plan, tiers, order);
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

  std::vector<int> incomingFirst;
  for (const Stub &stub : plan.stubs) {
    const int box = static_cast<int>(plan.boxes.size());
    plan.boxes.push_back(diagram.stubSize);
    plan.edges.push_back(stub.isIncoming ? Edge{box, stub.box} : Edge{stub.box, box});
    tiers.push_back(tiers[stub.box]);
    (stub.isIncoming ? incomingFirst : order).push_back(box);
  }
  order.insert(order.begin(), incomingFirst.begin(), incomingFirst.end());
  assignRows(plan, tiers, order);
  return plan;
}

} // namespace quantlens::layout
