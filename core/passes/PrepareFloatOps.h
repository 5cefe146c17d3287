#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::passes {

/// Half-precision constants are only a way to store float ones.
void widenHalfConstants(mlir::func::FuncOp function);

/// Warns about each op that must not read an infinity or a NaN but does, and marks it to stay
/// float.
void keepOpsWithUnboundedConstantsFloat(mlir::func::FuncOp function,
                                        llvm::function_ref<bool(mlir::Operation *)> mustBeBounded);

/// Brings float ops into the forms that have integer kernels, and warns about those that have none.
void prepareFloatOps(mlir::func::FuncOp function, int activationBits);

} // namespace quantlens::passes
