#pragma once

#include "core/formats/ImportOptions.h"
#include "core/formats/ReadBack.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <filesystem>

/// Picks the format for a file. Every Error from here names the file.
namespace quantlens::formats {

enum class Format { Tflite, Mlir };

/// A .tflite is known by its contents, MLIR by its extension.
mlir::OwningOpRef<mlir::ModuleOp> readModel(const std::filesystem::path &path,
                                            mlir::MLIRContext *context,
                                            const ImportOptions &options = {}, const Job &job = {});

/// By the extension. Throws an Error for one that we do not write.
Format outputFormatOf(const std::filesystem::path &path);

/// Atomic: on any failure `path` stays as it was. A .tflite is read back and compared before it
/// takes its place; `use` then sees it, or else `module`.
void writeModel(mlir::ModuleOp module, const std::filesystem::path &path, const Job &job = {},
                UseReadBack use = nullptr);

} // namespace quantlens::formats
