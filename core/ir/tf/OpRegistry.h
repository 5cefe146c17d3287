#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

/// What TensorFlow's op registry says of each op.
namespace quantlens::ir::tf {

/// One named input or output. It stands for several tensors if it has a count or a type list.
struct PortDef {
  llvm::StringRef name;
  /// Exactly one of these three is set. `dataType` is a number of TensorFlow's DataType.
  int dataType = 0;
  llvm::StringRef typeAttr;
  llvm::StringRef typeListAttr;
  llvm::StringRef numberAttr;
  bool isRef = false;

  bool isVariadic() const { return !numberAttr.empty() || !typeListAttr.empty(); }
};

struct AttrDef {
  llvm::StringRef name;
  /// "int", "float", "bool", "string", "type", "shape", "tensor", "func", or "list(int)" and so on.
  llvm::StringRef kind;
  /// As MLIR text; empty if it has none.
  llvm::StringRef defaultValue;
  /// It is a port's type or count, so the IR need not store it.
  bool isDerived = false;
};

struct OpDef {
  /// "Conv2D".
  llvm::StringRef name;
  std::vector<PortDef> inputs;
  std::vector<PortDef> outputs;
  std::vector<AttrDef> attributes;
  bool isStateful = false;
  bool isCommutative = false;
  /// It keeps or changes state, calls a function or steers control flow, so it is never dead.
  bool hasEffects = false;

  /// Null if it has none of that name.
  const AttrDef *attribute(llvm::StringRef attributeName) const;
};

/// Sorted by name. The first call reads the table.
llvm::ArrayRef<OpDef> opRegistry();
/// Null for an op that TensorFlow does not define.
const OpDef *findOpDef(llvm::StringRef name);

} // namespace quantlens::ir::tf
