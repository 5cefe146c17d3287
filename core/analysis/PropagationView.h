#pragma once

#include "core/propagation/Trace.h"
#include "core/snapshot/Propagation.h"

namespace quantlens::analysis {

/// The states and the worklist once the events of `trace` have happened. With `isAtItem`, the last
/// op that it visits is the current one.
snapshot::Propagation replayPropagation(llvm::ArrayRef<propagation::Event> trace, bool isAtItem);

} // namespace quantlens::analysis
