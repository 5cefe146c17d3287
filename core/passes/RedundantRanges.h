#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::passes {

/// Erases each calibrated range whose tensor must take its type from elsewhere, so that
/// propagation finds no conflict there and inserts no requantize.
void dropRedundantRanges(mlir::func::FuncOp function, int activationBits);

} // namespace quantlens::passes
