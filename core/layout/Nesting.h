#pragma once

#include "core/layout/Plan.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace quantlens::layout {

/// A diagram as one plan for each frame, in which the frames within it are single parts.
struct Nesting {
  /// The piece of an edge that lies in one plan.
  struct Stretch {
    int plan = 0;
    int edge = 0;
  };

  /// That of the whole diagram, then one for each of its frames.
  std::vector<Plan> plans;
  /// From top to bottom, for each edge of the diagram and then each stub. Empty for a far edge.
  std::vector<llvm::SmallVector<Stretch, 1>> ways;
  /// Without coordinates.
  std::vector<Stub> stubs;
};

/// Every part has its row, and all but the frames their extent.
Nesting planNesting(const Diagram &diagram, const Job &job);

} // namespace quantlens::layout
