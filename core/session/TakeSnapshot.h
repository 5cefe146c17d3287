#pragma once

#include "core/snapshot/Snapshot.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::session {

/// The module's ops must have their ids. No change is marked.
snapshot::Snapshot takeSnapshot(mlir::ModuleOp module, const Job &job);

/// What a tensor of the module's snapshot stands for; null if there is no such tensor.
mlir::Value valueOfTensor(mlir::ModuleOp module, snapshot::Index graph, snapshot::Index tensor);

} // namespace quantlens::session
