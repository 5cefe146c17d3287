#pragma once

#include <mlir/IR/Operation.h>

namespace quantlens::ir {

/// The lowest operator version whose kernel takes the op's types and options.
int requiredVersion(mlir::Operation *op);

/// For an op whose types changed. Its stored version only rises: it may stand for a feature that
/// `requiredVersion` does not know.
void updateVersion(mlir::Operation *op);

} // namespace quantlens::ir
