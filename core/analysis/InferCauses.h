#pragma once

#include "core/snapshot/Causes.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::analysis {

/// Finds the causes that the ops' constraints imply. The graphs must outlive it.
class CauseInference {
public:
  /// Through a same-scale op to a neighbour; no op at the tensor that gave them all their scale.
  struct Hop {
    snapshot::Index tensor = snapshot::none;
    const snapshot::Node *op = nullptr;
  };

  /// Appends those of a quantized tensor, labelled as inferred.
  void infer(const snapshot::Graph &graph, snapshot::Index tensor, int depth,
             snapshot::Causes &causes);

private:
  Hop hopFrom(const snapshot::Graph &graph, snapshot::Index tensor);

  /// Filled a group at a time, since one may hold most of a graph.
  llvm::DenseMap<std::pair<const snapshot::Graph *, snapshot::Index>, Hop> hops_;
};

} // namespace quantlens::analysis
