#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace quantlens::drawing {

/// A graph whose vertices are numbered so that each comes after its sources.
struct LabelledGraph {
  static constexpr int unlabelled = -1;

  std::vector<llvm::SmallVector<int, 2>> targets;
  /// For each vertex. They are numbered from 0.
  std::vector<int> labels;
  int labelCount = 0;
};

/// Gives a label to the few vertices without one that lie between two of its own.
void closeGaps(LabelledGraph &graph);

/// Vertices of one label in ascending order, or a single one without a label.
using Run = llvm::SmallVector<int, 2>;

/// All vertices, in runs between which edges lead only forwards. A label has just one run, unless
/// that would close a cycle.
std::vector<Run> cutIntoRuns(const LabelledGraph &graph);

} // namespace quantlens::drawing
