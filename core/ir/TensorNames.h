#pragma once

#include "core/ir/TensorTable.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringMap.h>

namespace quantlens::ir {

/// A function's tensors under names that tell them apart.
class TensorNames {
public:
  explicit TensorNames(mlir::func::FuncOp function) : table_(function) {
    if (!function.getBody().hasOneBlock())
      fail("function @{0} cannot be executed: its body is not one block", function.getName());
    for (const TensorTable::Entry &entry : table_.entries())
      ++uses_[entry.name];
  }

  /// An empty or repeated name is followed by "#" and the tensor's index.
  std::string operator[](mlir::Value value) const {
    const int index = table_.indexOf(value);
    const std::string name = index < 0 ? "" : table_.nameOf(value);
    return name.empty() || uses_.lookup(name) > 1 ? name + "#" + std::to_string(index) : name;
  }

  /// The tensor that had this index in the file; null if there is none.
  mlir::Value original(int64_t fileIndex) const {
    const int index = table_.indexOfOriginal(fileIndex);
    return index < 0 ? nullptr : table_.entries()[index].value;
  }

  const TensorTable &table() const { return table_; }

private:
  TensorTable table_;
  llvm::StringMap<int> uses_;
};

} // namespace quantlens::ir
