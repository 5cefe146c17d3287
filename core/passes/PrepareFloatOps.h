#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::passes {

/// Half-precision constants are only a way to store float ones.
void widenHalfConstants(mlir::func::FuncOp function);

/// Brings float ops into the forms that have integer kernels, and warns about those that have none.
void prepareFloatOps(mlir::func::FuncOp function, int activationBits);

} // namespace quantlens::passes
