#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>

#include "core/ir/TfTypeDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "core/ir/TfAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "core/ir/TfTypes.h.inc"

namespace quantlens::ir::tf {

/// The element type for a number of TensorFlow's DataType, references included; null if unknown.
mlir::Type typeOfDataType(int dataType, mlir::MLIRContext *context);
/// The reverse, for a tensor type or its element type; 0 if TensorFlow has no such type.
int dataTypeOf(mlir::Type type);
/// `f32` for `!tf_type.f32ref`; any other element type as it is.
mlir::Type withoutRef(mlir::Type element);

} // namespace quantlens::ir::tf
