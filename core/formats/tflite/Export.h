#pragma once

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace quantlens::tflite {

/// What `exportModel` would leave out, as phrases. It does so without asking.
std::vector<std::string> exportLosses(mlir::ModuleOp module);

/// The same module always gives the same bytes. Throws an Error that names the op or tensor that
/// the format cannot hold.
void exportModel(mlir::ModuleOp module, llvm::raw_ostream &out);

} // namespace quantlens::tflite
