#pragma once

#include "core/ir/tf/TfDialect.h"
#include "core/support/Elements.h"

#include <mlir/IR/BuiltinTypes.h>

#include <optional>

namespace quantlens::tensorflow {

using Integers = llvm::SmallVector<int64_t, 6>;

/// How a convolution or pooling slides. The lists have one entry for each spatial axis.
struct Window {
  /// Only for pooling.
  Integers size;
  Integers strides;
  Integers dilations;
  /// "SAME", or "VALID" after the explicit padding.
  llvm::StringRef padding;
  /// Two for each spatial axis: before and after.
  Integers explicitPadding;
};

/// The axes' labels of each operand and of the result. Those that "..." stands for get digits.
struct EinsumLabels {
  llvm::SmallVector<std::string, 2> operands;
  std::string result;
};

/// A checked view of a `tf` op: asking for what it lacks throws an Error that says so.
class Node {
public:
  explicit Node(mlir::Operation *op) : op_(op) {}

  mlir::Operation *op() const { return op_; }
  /// "Conv2D".
  llvm::StringRef kind() const { return ir::tf::opNameOf(op_); }

  mlir::Value operand(size_t index = 0) const;
  /// For an operand that must be a constant of integers.
  Integers constantOperand(size_t index) const;
  int64_t scalarOperand(size_t index) const;
  mlir::TensorType resultType(size_t index = 0) const;

  int64_t integer(llvm::StringRef name) const;
  float real(llvm::StringRef name) const;
  bool flag(llvm::StringRef name) const;
  llvm::StringRef text(llvm::StringRef name) const;
  Integers integers(llvm::StringRef name) const;
  /// The function that the attribute names.
  mlir::FlatSymbolRefAttr callee(llvm::StringRef name) const;

  /// NCHW or NCDHW.
  bool isChannelsFirst() const;
  Window window(size_t spatialRank) const;
  EinsumLabels einsumLabels(llvm::ArrayRef<size_t> operandRanks) const;

private:
  template <typename Attr>
  Attr attribute(llvm::StringRef name) const;

  mlir::Operation *op_;
};

/// On a `tf.VarHandleOp`: the value that the checkpoint has for a variable that the graph writes.
inline constexpr llvm::StringLiteral initialValueAttr = "_initial_value";

/// The ops that hand on their one operand as it is.
bool isIdentity(llvm::StringRef kind);

/// Nothing unless `value` is a constant of int32 or int64 with at most `limit` elements.
std::optional<Integers> constantIntegersOf(mlir::Value value, int64_t limit = 1024);

} // namespace quantlens::tensorflow
