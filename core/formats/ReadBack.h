#pragma once

#include "core/support/File.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::formats {

/// Is given the model as its file has it, in a context of its own, and the file's size.
using UseReadBack = llvm::function_ref<void(mlir::ModuleOp, size_t)>;

/// Opens the .tflite that `module` was just written to, and throws an Error unless it has the same
/// ops, wired in the same way, and the same tensors: names, types, shapes, quantization and data.
/// No weights are copied.
void readBack(mlir::ModuleOp module, const WrittenFile &file, const Job &job,
              UseReadBack use = nullptr);

} // namespace quantlens::formats
