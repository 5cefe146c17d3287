#pragma once

#include "core/quant/Params.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::passes {

/// For a graph that has integer ops already: marks the float ops that are float for a reason, and
/// takes the ranges of their results out of `ranges`.
///
/// Those are an op that joins integer results which no float op computes with, along with the ops
/// that move its result on; and any concatenation of ranges that are too unlike for one scale,
/// along with all float ops after it.
void spareDeliberateFloatOps(mlir::func::FuncOp function,
                             llvm::DenseMap<mlir::Value, quant::Range> &ranges);

} // namespace quantlens::passes
