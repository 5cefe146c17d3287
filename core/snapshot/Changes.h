#pragma once

#include "core/snapshot/Snapshot.h"

namespace quantlens::snapshot {

/// Marks the nodes of `after` that were added or retyped, lists those that were removed, and
/// counts all three in its totals.
void markChanges(const Snapshot &before, Snapshot &after);

} // namespace quantlens::snapshot
