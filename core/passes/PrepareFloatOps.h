#pragma once

#include "core/ir/Dialects.h"

namespace quantlens::passes {

/// Turns float16 and sparse constants, which are only ways to store float ones, into those.
void expandStoredConstants(mlir::func::FuncOp function);

/// The op that `prepareFloatOps` will fuse this ReLU into, and the other way round; else null.
mlir::Operation *opThatFuses(mlir::Operation *relu);
mlir::Operation *reluFusedInto(mlir::Operation *op);

/// Warns about each op that must not read an infinity or a NaN but does, and marks it to stay
/// float.
void keepOpsWithUnboundedConstantsFloat(mlir::func::FuncOp function,
                                        llvm::function_ref<bool(mlir::Operation *)> mustBeBounded);

/// A new constant of the values that a constant's Q-DQ pair gives; null if it is no such pair.
mlir::Value roundedConstant(mlir::OpBuilder &builder, ir::DequantizeLike dequantize);

/// Rounds the constants whose trained type no int8 kernel takes, so that they get one that it does:
/// weights with a zero point or the wrong axis, and a bias of few bits.
void releaseUnusableConstantPairs(mlir::func::FuncOp function, int activationBits);

/// Brings float ops into the forms that have integer kernels, and warns about those that have none.
void prepareFloatOps(mlir::func::FuncOp function, int activationBits);

} // namespace quantlens::passes
