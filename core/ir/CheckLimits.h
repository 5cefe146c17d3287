#pragma once

namespace mlir {
class Operation;
} // namespace mlir

namespace quantlens::ir {

/// Throws an Error if there are too many ops within `root`, or if a tensor has too many axes.
void checkLimits(mlir::Operation *root);

} // namespace quantlens::ir
