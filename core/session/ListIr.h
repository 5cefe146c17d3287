#pragma once

#include "core/session/IrListing.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::session {

/// `before` may be null: then every line counts as the same.
IrListing listIr(mlir::ModuleOp before, mlir::ModuleOp after, const Job &job);

} // namespace quantlens::session
