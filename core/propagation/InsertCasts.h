#pragma once

#include "core/ir/Casts.h"
#include "core/propagation/StateStore.h"

namespace quantlens::propagation {

/// Makes volatile casts. Equal needs share theirs.
class CastInserter {
public:
  explicit CastInserter(ir::CastSpelling spelling) : spelling_(spelling) {}

  /// Makes the operand read its value through `type`: by a pair or, where it has another quantized
  /// type already, by a requantize.
  void giveOperand(mlir::OpOperand &operand, ir::QuantizedType type);
  /// Makes `type` the first that the value is rounded to: by a pair for all its users, or by a Q in
  /// front of the Q that is its only user.
  void giveResult(mlir::Value result, ir::QuantizedType type);
  /// For values that are about to be erased, as their addresses may be used again.
  void forget(mlir::ValueRange values);

private:
  /// The DQ of a Q of `value`, right after its definition.
  mlir::Value pairOn(mlir::Value value, ir::QuantizedType type);

  ir::CastSpelling spelling_;
  llvm::DenseMap<mlir::Value, llvm::SmallDenseMap<mlir::Type, mlir::Value, 2>> pairs_;
};

/// Writes the states into the IR: a pair for each type that propagation found, and a requantize for
/// each conflict.
void insertCasts(const StateStore &store, ir::CastSpelling spelling);

} // namespace quantlens::propagation
