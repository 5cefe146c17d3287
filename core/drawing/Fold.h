#pragma once

#include "core/drawing/Card.h"
#include "core/drawing/Groups.h"

namespace quantlens::drawing {

/// A group that is drawn as one card.
struct Fold {
  /// Its position in Groups::all.
  snapshot::Index group = snapshot::none;
  Card card;
  /// That of most of its ops.
  snapshot::Precision precision = snapshot::Precision::Other;
  /// With the casts of their constants.
  std::vector<snapshot::Index> nodes;
  int addedCount = 0;
  int retypedCount = 0;
};

/// The card lists the ops by precision. The casts of constants are still to be added to `nodes`.
Fold foldOf(const snapshot::Graph &graph, const Groups &groups, snapshot::Index group);

} // namespace quantlens::drawing
