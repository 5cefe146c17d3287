#pragma once

#include <llvm/Support/VersionTuple.h>
#include <mlir/IR/Operation.h>

namespace quantlens::ir {

/// The lowest operator version whose kernel takes the op's types and options.
int requiredVersion(mlir::Operation *op);

/// The version that an export gives the op.
int versionOf(mlir::Operation *op);

/// Brings a stored version up to the required one, as far as TensorFlow Lite 2.19.1 loads it.
void raiseVersion(mlir::Operation *op);

/// For an op whose types changed. Its stored version falls only if it stood for a type: any other
/// may stand for a feature that `requiredVersion` does not know.
void updateVersion(mlir::Operation *op);

/// The first TensorFlow Lite that runs each op in `root` that any release runs; empty without one.
llvm::VersionTuple releaseNeededBy(mlir::Operation *root);

} // namespace quantlens::ir
