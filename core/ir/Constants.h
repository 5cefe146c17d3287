#pragma once

#include "core/quant/Values.h"
#include "core/support/Bytes.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <optional>

namespace quantlens::ir {

/// The data attribute of the constant op that defines `value`; null for any other value.
mlir::ElementsAttr constantAttrOf(mlir::Value value);

/// False for what a .tflite holds as a mere tensor or not at all: constants, variables, absent
/// operands, ranges and the return.
bool isOperator(mlir::Operation *op);

/// The data laid out as in a .tflite buffer, valid while a module uses the attribute. Its size need
/// not fit the shape: it may be sparse, text or simply wrong. Nothing if the data was elided.
std::optional<Bytes> bytesOf(mlir::ElementsAttr data);
/// Nothing also where `value` is no constant.
std::optional<Bytes> constantBytesOf(mlir::Value value);
/// Only for a constant that holds exactly one whole element for each position of its shape.
std::optional<Bytes> denseBytesOf(mlir::Value value);

struct FloatConstant {
  Bytes data;
  llvm::ArrayRef<int64_t> shape;

  quant::FloatTensor tensor() const { return {data.as<float>(), shape}; }
};
/// Only for a dense float32 constant.
std::optional<FloatConstant> floatConstantOf(mlir::Value value);

/// Holds `data` by reference.
mlir::ElementsAttr makeBlob(mlir::ShapedType type, Bytes data);
/// A few numbers stand in the IR itself; anything else is a blob. A quantized `type` gives an
/// attribute of its storage type.
mlir::ElementsAttr makeConstantAttr(mlir::ShapedType type, Bytes data);
/// The type that an attribute for a tensor of `type` has.
mlir::ShapedType storageTypeOf(mlir::ShapedType type);

/// A `tfl.pseudo_const` or, for a quantized `type`, a `tfl.pseudo_qconst`.
mlir::Operation *createConstant(mlir::OpBuilder &builder, mlir::Location location, mlir::Type type,
                                mlir::ElementsAttr data);

} // namespace quantlens::ir
