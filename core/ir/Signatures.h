#pragma once

#include "core/ir/Dialects.h"

#include <string>
#include <vector>

namespace quantlens::ir {

/// A named way to call a model. A broken one is kept as the file had it.
struct Signature {
  struct Binding {
    std::string name;
    /// The argument or result; -1 if the tensor is not one.
    int position = -1;
    /// Only without a position: the tensor's index in the file.
    uint32_t tensor = 0;
  };

  std::string key;
  /// Null if the file names a subgraph that it does not have.
  mlir::func::FuncOp function;
  /// Only without a function.
  uint32_t subgraph = 0;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
};

/// Throws an Error if the module's attribute is malformed.
std::vector<Signature> signaturesOf(mlir::ModuleOp module);
void setSignatures(mlir::ModuleOp module, llvm::ArrayRef<Signature> signatures);

/// The function of the signature `key`; for an empty key, the model's first subgraph, which is
/// what the runtime invokes by default. Throws an Error that lists the choices.
mlir::func::FuncOp entryFunction(mlir::ModuleOp module, llvm::StringRef key);

/// The functions in subgraph order: `main` first.
std::vector<mlir::func::FuncOp> subgraphsOf(mlir::ModuleOp module);

} // namespace quantlens::ir
