#pragma once

#include "core/support/Bytes.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace quantlens::tflite {

/// True if the bytes carry the format's identifier.
bool isTflite(const Bytes &file);

/// One function for each subgraph, the first named `main`. Constants point into `file`.
/// Throws an Error for a damaged file; a model that the runtime would refuse is no error.
mlir::OwningOpRef<mlir::ModuleOp> importModel(const Bytes &file, mlir::MLIRContext *context,
                                              const Job &job = {});

} // namespace quantlens::tflite
