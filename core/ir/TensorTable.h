#pragma once

#include "core/ir/Dialects.h"

#include <string>
#include <vector>

namespace quantlens::ir {

/// A function's tensors, numbered and named as a .tflite export has them. Tensors from the file
/// keep their order and names; those that passes made follow, named after their sources. Inputs and
/// outputs always keep their names, whatever casts stand at the boundary.
class TensorTable {
public:
  struct Entry {
    mlir::Value value;
    std::string name;
  };

  explicit TensorTable(mlir::func::FuncOp function);

  const std::vector<Entry> &entries() const { return entries_; }
  /// -1 for an operand that is left out. A range op's result is its operand's tensor.
  int indexOf(mlir::Value value) const { return indices_.lookup_or(value, -1); }
  const std::string &nameOf(mlir::Value value) const { return entries_[indexOf(value)].name; }
  /// Where the tensor that had `fileIndex` is now; -1 if it is gone.
  int indexOfOriginal(int64_t fileIndex) const { return originals_.lookup_or(fileIndex, -1); }
  /// True if no tensor was added, removed or moved since the import.
  bool isAsImported() const { return isAsImported_; }

private:
  void number(mlir::func::FuncOp function);
  void name(mlir::func::FuncOp function, size_t firstNew);

  std::vector<Entry> entries_;
  llvm::DenseMap<mlir::Value, int> indices_;
  llvm::DenseMap<int64_t, int> originals_;
  bool isAsImported_ = true;
};

} // namespace quantlens::ir
