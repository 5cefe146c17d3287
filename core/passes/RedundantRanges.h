#pragma once

#include "core/ir/Dialects.h"

namespace quantlens::passes {

/// Erases it, as one step of that name.
void dropRange(ir::quantfork::StatsOp stats, llvm::StringRef rule);

/// Erases each calibrated range whose tensor must take its type from elsewhere, so that
/// propagation finds no conflict there and inserts no requantize.
void dropRedundantRanges(mlir::func::FuncOp function, int activationBits);

} // namespace quantlens::passes
