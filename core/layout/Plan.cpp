#include "core/layout/Plan.h"

#include "core/layout/Tiers.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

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

using Kind = Plan::Kind;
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
  const size_t count = plan.parts.size();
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

bool isEntry(const Plan::Part &part) {
  return part.kind == Kind::Inlet || part.kind == Kind::StubAbove;
}

/// Inlets and outlets get the first and the last row to themselves.
void pinGates(Plan &plan) {
  std::vector<int> renumbered(plan.rowCount + 3);
  for (const auto [part, row] : llvm::zip_equal(plan.parts, plan.rows)) {
    row = !part.isGate() ? row + 1 : isEntry(part) ? 0 : plan.rowCount + 1;
    renumbered[row + 1] = 1;
  }
  std::partial_sum(renumbered.begin(), renumbered.end(), renumbered.begin());
  for (int &row : plan.rows)
    row = renumbered[row];
  plan.rowCount = renumbered.back();
}

} // namespace

void planRows(Plan &plan) {
  std::vector<int> order;
  for (const bool areEntries : {true, false})
    for (int part = 0; part < std::ssize(plan.parts); ++part)
      if (isEntry(plan.parts[part]) == areEntries)
        order.push_back(part);

  std::vector<int> tiers = plan.tiers;
  const int lastTier = std::ranges::max(tiers);
  tiers.resize(plan.parts.size());
  for (const Edge &edge : plan.edges) {
    if (plan.parts[edge.from].kind == Kind::StubAbove)
      tiers[edge.from] = tiers[edge.to];
    if (std::cmp_greater_equal(edge.to, plan.tiers.size()))
      tiers[edge.to] = plan.parts[edge.to].isGate() ? lastTier : tiers[edge.from];
  }
  assignRows(plan, tiers, order);
  pinGates(plan);
}

void planTiersAndRows(Plan &plan) {
  const auto count = std::ranges::count_if(plan.parts, [](const auto &part) {
    return part.kind == Kind::Box || part.kind == Kind::Frame;
  });
  plan.tiers.assign(count, 0);
  planRows(plan);
  std::vector<Edge> edges;
  for (const Edge &edge : plan.edges)
    if (edge.from < count && edge.to < count)
      edges.push_back(edge);
  plan.tiers = cutIntoTiers(edges, {plan.rows.begin(), plan.rows.begin() + count});
  if (std::ranges::max(plan.tiers) > 0)
    planRows(plan);
}

std::vector<int> depthsOfRows(const Plan &plan) {
  std::vector<int> depths(plan.rowCount + 1);
  for (const auto [part, row] : llvm::zip_equal(plan.parts, plan.rows))
    if (!part.isGate())
      depths[row + 1] = std::max(depths[row + 1], part.rowSpan);
  std::partial_sum(depths.begin(), depths.end(), depths.begin());
  return depths;
}

/// Hands out lanes to the shortest edges first; the edges that get none are far.
std::vector<bool> findFarEdges(const Plan &plan) {
  const std::vector<int> depths = depthsOfRows(plan);
  // By the rows that they pass.
  std::vector<std::pair<int, int>> byLength;
  for (const auto [index, edge] : llvm::enumerate(plan.edges))
    if (const int length = depths[plan.rows[edge.to]] - depths[plan.rows[edge.from] + 1];
        length > 0)
      byLength.emplace_back(length, index);
  std::ranges::sort(byLength);

  std::vector<bool> isFar(plan.edges.size());
  std::vector<int> lanesInRow(plan.rowCount);
  llvm::DenseMap<uint64_t, int> laneEnds;
  for (const auto &[length, index] : byLength) {
    const Edge &edge = plan.edges[index];
    int &laneEnd = laneEnds.try_emplace(portKey(edge), plan.rows[edge.from] + 1).first->second;
    const std::span passed(lanesInRow.begin() + laneEnd, lanesInRow.begin() + plan.rows[edge.to]);
    isFar[index] = length >= longestEdge ||
                   std::ranges::any_of(passed, [](int lanes) { return lanes >= mostLanes; });
    if (isFar[index])
      continue;
    for (int &lanes : passed)
      ++lanes;
    laneEnd = plan.rows[edge.to];
  }
  return isFar;
}

} // namespace quantlens::layout
