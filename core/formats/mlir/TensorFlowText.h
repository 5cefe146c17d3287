#pragma once

#include <mlir/IR/BuiltinOps.h>

/// From MLIR as TensorFlow prints it to the IR that our other importers give. Each step takes a
/// module that is not yet verified, and throws an Error for what it cannot convert.
namespace quantlens::mlir_text {

/// Lets the context parse the ops of TensorFlow's other dialects that these steps remove.
void loadForeignDialects(mlir::MLIRContext *context);

/// Replaces `tf_executor` graphs and islands by plain `tf` ops in a row, without control edges. A
/// graph with no inputs or outputs gets its placeholders and its loose ends as such.
void flattenExecutorGraphs(mlir::ModuleOp module);

/// Respells the `tfl` ops, constants and metadata that TensorFlow and the file format spell apart.
void adoptSchemaSpelling(mlir::ModuleOp module);

/// Removes the `tf_saved_model` ops. An argument that is bound to a saved variable that is only
/// read becomes a constant with its value.
void freezeVariables(mlir::ModuleOp module);

/// Takes tensor names and signatures from the locations and from the `tf.entry_function` and
/// `tf_saved_model` attributes. Unlike the other steps, it needs a verified module.
void adoptNamesAndSignatures(mlir::ModuleOp module);

} // namespace quantlens::mlir_text
