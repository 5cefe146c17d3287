#pragma once

#include "core/formats/tensorflow/Node.h"
#include "core/ir/Dialects.h"

#include <mlir/IR/PatternMatch.h>

/// Questions that the lowering and the fusions ask of ops and values.
namespace quantlens::passes::lowering {

using tensorflow::constantIntegersOf;
using tensorflow::Integers;
using tensorflow::Node;

/// "CONV_2D"; empty for null and for an op that is no builtin.
llvm::StringRef builtinOf(mlir::Operation *op);
/// The op that defines `value`, if it is that builtin with one result and at least `operands`.
mlir::Operation *definedBy(mlir::Value value, llvm::StringRef builtin, unsigned operands = 1);
/// "NONE" for an op without one.
llvm::StringRef fusedActivationOf(mlir::Operation *op);
inline constexpr llvm::StringLiteral fusedActivation = "fused_activation_function";

bool holdsTensorFlowOps(mlir::func::FuncOp function);

/// Throws an Error for an unknown rank.
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);
/// A tensor type like that of `value`, of which only the rank is known, if that is.
mlir::Type withUnknownSizes(mlir::Value value);
/// Nothing unless it is a float32 constant of rank 0.
std::optional<float> scalarOf(mlir::Value value);

/// A float constant, also behind the Q-DQ pair that training left.
struct Weights {
  mlir::Value constant;
  /// The Q's result type; null without a pair.
  mlir::Type quantized;
};
std::optional<Weights> weightsOf(mlir::Value value);

/// Names the tensors that a pass makes in one function.
class TensorNamer {
public:
  explicit TensorNamer(mlir::func::FuncOp function) : function_(function) {}
  void name(mlir::Operation *op, const llvm::Twine &name);

private:
  mlir::func::FuncOp function_;
  std::optional<uint32_t> nextIndex_;
};

/// Gives an op's result what the file, or the user, knows `from` as.
void handOnName(mlir::Value from, mlir::Value to);

/// As the rewriter's, but keeps the function's type true. A result without users needs no value.
void replaceOp(mlir::RewriterBase &rewriter, mlir::Operation *op,
               llvm::ArrayRef<mlir::Value> values);

} // namespace quantlens::passes::lowering
