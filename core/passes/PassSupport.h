#pragma once

#include "core/ir/FunctionType.h"
#include "core/passes/Passes.h"

#include <mlir/IR/PatternMatch.h>

namespace quantlens::passes {

/// Runs `work` and turns an Error into a diagnostic at `op`: MLIR is built without exceptions, so
/// none may leave a pass. A cancelled job fails in silence; whoever cancelled it knows.
llvm::LogicalResult runGuarded(mlir::Operation *op, llvm::function_ref<void()> work);

/// Applies the patterns until none matches, and erases dead ops. Nothing else changes: constants
/// are neither merged nor folded, as they have names and ids. Each success is a step in the
/// debugger, named after the pattern's class, and each reason given to `notifyMatchFailure` is
/// shown to the user. Of equal benefits, the pattern that was added first is tried first.
void applyPatterns(mlir::func::FuncOp function, mlir::RewritePatternSet patterns);

using ir::updateFunctionType;

/// Puts a constant of `type` with `data` beside the constant `source`, under the same name.
mlir::Value deriveConstant(mlir::OpBuilder &builder, mlir::Value source, mlir::Type type,
                           mlir::ElementsAttr data);

} // namespace quantlens::passes
