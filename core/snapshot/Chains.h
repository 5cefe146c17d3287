#pragma once

#include "core/snapshot/Snapshot.h"

namespace quantlens::snapshot {

/// Fills `graph.chains` and each cast's `chain`.
void findChains(Graph &graph);

} // namespace quantlens::snapshot
