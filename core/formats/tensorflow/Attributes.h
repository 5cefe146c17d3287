#pragma once

#include "core/formats/tensorflow/Wire.pb.h"
#include "core/support/Bytes.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>

/// Between TensorFlow's messages and the types and attributes that TensorFlow prints for them.
/// Whatever has no counterpart on the other side throws an Error.
namespace quantlens::tensorflow {

/// A reference type gives the type that it refers to.
mlir::Type typeFrom(wire::DataType type, mlir::MLIRContext *context);
/// Takes a tensor type or its element type.
wire::DataType dataTypeOf(mlir::Type type);

mlir::TensorType tensorTypeFrom(const wire::TensorShapeProto &shape, mlir::Type element);

/// A constant of `type` from its elements as TensorFlow lays them out in memory.
mlir::ElementsAttr elementsFrom(mlir::TensorType type, Bytes data);
mlir::ElementsAttr elementsFrom(const wire::TensorProto &tensor, mlir::MLIRContext *context);
wire::TensorProto tensorMessageOf(mlir::ElementsAttr elements);

/// Integers are i64, floats f32, functions symbols, and lists array attributes.
mlir::Attribute attributeFrom(const wire::AttrValue &value, mlir::MLIRContext *context);
wire::AttrValue attrValueOf(mlir::Attribute attribute);

/// Null if the node has no such attribute.
const wire::AttrValue *findAttr(const wire::NodeDef &node, llvm::StringRef name);

} // namespace quantlens::tensorflow
