#pragma once

#include <llvm/ADT/StringMap.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <string>

namespace quantlens::ir {

/// Names that tell a function's tensors apart and stay the same from step to step: the name in the
/// file or, if that is empty or repeated, `name#index` with the index in the file, and
/// "tensor" for an empty name. A value that a
/// pass made goes by the name of the tensor that it is a cast of.
class LastingNames {
public:
  explicit LastingNames(mlir::func::FuncOp function);

  /// Printable. Empty for a value that stands for no tensor of the file.
  std::string operator[](mlir::Value value) const;

private:
  /// The index of the one tensor of each name; -1 if there are several.
  llvm::StringMap<int64_t> indices_;
};

/// Calls `visit` with each argument, then with each result of an op, in program order.
void forEachValue(mlir::func::FuncOp function, llvm::function_ref<void(mlir::Value)> visit);

} // namespace quantlens::ir
