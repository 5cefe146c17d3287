#pragma once

#include "core/layout/Plan.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace quantlens::layout {

/// A plan in which every connection joins neighbouring rows.
struct Grid {
  /// Positions in `slots`.
  using Links = llvm::SmallVector<int, 4>;

  /// A box, or one row's stretch of a lane: the room for edges that pass by.
  struct Slot {
    int row = 0;
    double width = 0;
    bool isLane = false;
    /// The slots of the row before that lead here. A lane has exactly one.
    Links above;
    Links below;
    /// Of its centre, once it is placed.
    double x = 0;
  };

  /// The plan's boxes, then the lanes.
  std::vector<Slot> slots;
  std::vector<Links> rows;
  /// For each of the plan's edges, the slot from which it enters its target.
  std::vector<int> lastSlots;
};

Grid makeGrid(const Plan &plan);

} // namespace quantlens::layout
