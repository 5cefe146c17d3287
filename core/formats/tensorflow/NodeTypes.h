#pragma once

#include "core/formats/tensorflow/Library.h"

#include <mlir/IR/OperationSupport.h>

namespace quantlens::tensorflow {

/// The node's attributes, without the notes that TensorFlow's tools leave under names with "_".
mlir::NamedAttrList attributesOf(const wire::NodeDef &node, mlir::MLIRContext *context);

struct ResultTypes {
  llvm::SmallVector<mlir::Type, 1> types;
  /// The position of each named output's first tensor.
  llvm::SmallVector<std::pair<llvm::StringRef, size_t>, 1> ports;
};

/// Unranked tensors, as TensorFlow's registry declares them. An op that it lacks gets
/// `countIfUnknown` results, and `guess` stands in for any element type that is not stated.
ResultTypes resultTypesOf(const wire::NodeDef &node, const mlir::NamedAttrList &attributes,
                          size_t countIfUnknown, mlir::Type guess);

/// Gives `types` the shapes that the file recorded for the node's results, if it did.
void applyRecordedShapes(const wire::NodeDef &node, llvm::MutableArrayRef<mlir::Type> types);

} // namespace quantlens::tensorflow
