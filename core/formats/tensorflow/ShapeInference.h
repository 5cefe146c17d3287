#pragma once

#include "core/formats/tensorflow/ShapeRules.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

namespace quantlens::tensorflow {

/// What follows for each result of `op` from `operands` and from its own type.
Results inferResults(mlir::Operation *op, llvm::ArrayRef<Knowledge> operands);

/// Follows shapes, and the integers that they are computed from, through the `tf` ops of a module.
/// A function with one caller learns from it. The module stays as it is.
llvm::DenseMap<mlir::Value, Knowledge> inferShapes(mlir::ModuleOp module);

/// Gives `value` its known shape, and keeps its function's type in step. False if it had it.
bool refineType(mlir::Value value, const Knowledge &known);

} // namespace quantlens::tensorflow
