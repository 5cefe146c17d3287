#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

namespace quantlens::passes {

/// On a function that lifting made.
inline constexpr llvm::StringLiteral liftedMark = "tf_quant.composite_function";
/// On an op of such a function: "0:strides,2:padding" numbers the attributes that belong to the
/// call.
inline constexpr llvm::StringLiteral attrMap = "attr_map";

bool isLifted(mlir::func::FuncOp function);

/// The function's name for a `tf.PartitionedCall`, `tf.StatefulPartitionedCall` or `func.call`;
/// null for any other op.
mlir::StringAttr calleeOf(mlir::Operation *op);

/// The attributes that `attr_map` names in the function, by position. Throws an Error if a map is
/// malformed or names what its op lacks.
std::vector<mlir::NamedAttribute> mappedAttributesOf(mlir::func::FuncOp function);

/// The ops with those ids, in program order. Throws an Error for an id that no op has.
llvm::SmallVector<mlir::Operation *> opsWithIds(mlir::ModuleOp module,
                                                llvm::ArrayRef<unsigned> ids);

/// Inlines every call, and drops the private functions that thereby become unused. Throws an Error,
/// before any change, for recursion or a call that does not fit its function. Records steps.
void inlineAllCalls(mlir::ModuleOp module);

} // namespace quantlens::passes
