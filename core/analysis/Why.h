#pragma once

#include "core/propagation/Trace.h"
#include "core/snapshot/Causes.h"

#include <memory>

namespace quantlens::analysis {

/// A step that led to the model as it is now.
struct PastStep {
  const snapshot::Snapshot *snapshot = nullptr;
  llvm::ArrayRef<propagation::Event> trace;
  /// The user gave this step ranges for the model's inputs.
  bool hasInputRanges = false;
};

/// Answers "why this scale?" from what propagation recorded or, where it recorded nothing, from the
/// ops' constraints.
class Explainer {
public:
  /// The last of `history` is the one to explain. All must outlive this.
  explicit Explainer(llvm::ArrayRef<PastStep> history);
  ~Explainer();

  snapshot::Causes explain(snapshot::Index graph, snapshot::Index tensor) const;

private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace quantlens::analysis
