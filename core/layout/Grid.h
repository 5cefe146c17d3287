#pragma once

#include "core/layout/Plan.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace quantlens::layout {

/// A plan in which every connection joins neighbouring rows.
struct Grid {
  /// Positions in `slots`.
  using Links = llvm::SmallVector<int, 4>;

  /// A part, or one row's stretch of a lane: the room for edges that pass by.
  struct Slot {
    int row = 0;
    bool isLane = false;
    /// The slots of the row before that lead here. A lane has exactly one.
    Links above;
    Links below;
    /// As its part has it; empty for a lane.
    Rect extent;
    /// Once it is placed.
    double x = 0;
  };

  /// The plan's parts, then the lanes.
  std::vector<Slot> slots;
  std::vector<Links> rows;
  /// For each of the plan's edges, the slot that it reaches first, and that from which it enters
  /// its target.
  std::vector<int> firstSlots;
  std::vector<int> lastSlots;
};

Grid makeGrid(const Plan &plan);

} // namespace quantlens::layout
