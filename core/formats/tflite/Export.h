#pragma once

#include "core/support/Job.h"

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace quantlens::tflite {

/// What `exportModel` would leave out, as phrases. It does so without asking.
std::vector<std::string> exportLosses(mlir::ModuleOp module);

/// The same module always gives the same bytes. Weights go straight to `out`, without a copy.
/// Throws an Error that names the op or tensor that the format cannot hold.
void exportModel(mlir::ModuleOp module, llvm::raw_ostream &out, const Job &job = {});

} // namespace quantlens::tflite
