#pragma once

#include <mlir/IR/PatternMatch.h>

namespace quantlens::passes {

/// Keeps a float twin beside each op that becomes an integer op, and a `NumericVerify` op that
/// makes the runtime compare the two.
class NumericVerifier {
public:
  /// With `wholeModel`, a twin reads the twins before it rather than the dequantized values, so
  /// that it shows accumulated instead of local error.
  NumericVerifier(double tolerance, bool wholeModel)
      : tolerance_(tolerance), wholeModel_(wholeModel) {}

  /// `original` still stands between its casts, and `integer` is about to replace it.
  void addTwin(mlir::PatternRewriter &rewriter, mlir::Operation *original,
               mlir::Operation *integer);

private:
  mlir::Value floatInputFor(mlir::Value operand) const;

  double tolerance_;
  bool wholeModel_;
  llvm::DenseMap<mlir::Value, mlir::Value> twins_;
};

} // namespace quantlens::passes
