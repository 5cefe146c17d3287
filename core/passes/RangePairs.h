#pragma once

#include "core/propagation/GraphDriver.h"

/// The steps that the prepare passes of both dialects share.
namespace quantlens::passes {

/// Gives each float input without a range a pair from its "min|max". Warns if the list is empty.
void applyInputRanges(mlir::func::FuncOp function, llvm::ArrayRef<std::string> inputRanges,
                      const propagation::GraphOptions &options);

/// With no range to start from, weights alone would be rounded, and for nothing.
bool hasAnyRange(mlir::func::FuncOp function);

/// Each `quantfork.stats` becomes a volatile pair.
void turnRangesIntoPairs(mlir::func::FuncOp function, const propagation::GraphOptions &options);

/// A returned value that also feeds a pair is returned through it. Otherwise the op that gives the
/// value would have a float user, and so stay float.
void returnThroughPairs(mlir::func::FuncOp function);

/// Propagates, into the environment's trace if it has one.
void propagatePairs(mlir::func::FuncOp function, const propagation::GraphOptions &options);

} // namespace quantlens::passes
