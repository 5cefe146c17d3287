#pragma once

#include "core/layout/Dot.h"
#include "core/layout/Grid.h"

#include <unordered_set>

namespace quantlens::layout {

/// The work that `dot` may still do for one diagram. It is counted in links rather than in time, so
/// that a layout is the same on every machine.
class Effort {
public:
  explicit Effort(double share);

  /// Whether there is enough left for `piece`. One that has been paid for is free from then on.
  bool spendOn(const Piece &piece);

private:
  double left_;
  std::unordered_set<size_t> paid_;
};

/// The slots of a frame's first and last row, from left to right. Either may be empty.
struct GateOrder {
  Grid::Links inlets;
  Grid::Links outlets;
};

/// Sorts each row from left to right with `dot`, piece by piece. Where `dot` has a choice, it tends
/// to keep a box's sources in the order of its edges. The inlets keep their order, and the outlets
/// do if they can. A piece that `dot` fails on, or has no time for, is sorted more roughly.
void orderRows(Grid &grid, const GateOrder &gates, Effort &effort, const Job &job);

} // namespace quantlens::layout
