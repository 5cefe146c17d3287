#pragma once

#include "core/support/Bytes.h"

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace quantlens::mlir_text {

/// Parses and verifies our own text or TensorFlow's. Throws an Error with the line and column of
/// the first fault.
mlir::OwningOpRef<mlir::ModuleOp> importModel(const Bytes &file, mlir::MLIRContext *context);

/// Throws an Error if the text was printed without the data of its larger constants.
void requireWeights(mlir::ModuleOp module);

/// Holds all names and data, so that a .tflite made from it equals one made from `module`.
void exportModel(mlir::ModuleOp module, llvm::raw_ostream &out);

} // namespace quantlens::mlir_text
