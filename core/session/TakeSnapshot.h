#pragma once

#include "core/snapshot/Snapshot.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::session {

/// The module's ops must have their ids. No change is marked.
snapshot::Snapshot takeSnapshot(mlir::ModuleOp module);

} // namespace quantlens::session
