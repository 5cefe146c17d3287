#pragma once

#include "core/formats/ImportOptions.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <filesystem>

namespace quantlens::tensorflow {

/// A folder, or a file whose name ends in .pb or .pbtxt.
bool isTensorFlowPath(const std::filesystem::path &path);

/// Reads a GraphDef or a SavedModel into `tf` ops. Every Error from here names the file.
mlir::OwningOpRef<mlir::ModuleOp> importModel(const std::filesystem::path &path,
                                              const formats::ImportOptions &options,
                                              mlir::MLIRContext *context);

} // namespace quantlens::tensorflow
