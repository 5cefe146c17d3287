#pragma once

#include "core/recipe/Recipe.h"

#include <mlir/IR/Operation.h>

/// How the user's choices travel from pass to pass: as attributes that never reach a .tflite.
namespace quantlens::passes::marks {

/// On an op or a range: "int8", "int16" or "float".
inline constexpr llvm::StringLiteral precision = "quantlens.precision";
inline constexpr llvm::StringLiteral perAxis = "quantlens.per_axis";
/// The rules that chose those two, in words.
inline constexpr llvm::StringLiteral rule = "quantlens.rule";
/// On an op or an argument: the rule that chose the range of its results.
inline constexpr llvm::StringLiteral rangeRule = "quantlens.range_rule";
/// On an op that was rewritten, so that rules for the file's op still match: the TensorInfoAttr
/// that its result had, and the type of the op whose work it took on.
inline constexpr llvm::StringLiteral formerTensor = "quantlens.former_tensor";
inline constexpr llvm::StringLiteral formerOp = "quantlens.former_op";

std::optional<recipe::Precision> precisionOf(mlir::Operation *op);
void setPrecision(mlir::Operation *op, recipe::Precision chosen);
/// 8 or 16 as marked, else `otherwise`.
int activationBitsOf(mlir::Operation *op, int otherwise);
bool hasPerAxisWeights(mlir::Operation *op, bool otherwise);

/// Empty if no rule chose its range.
llvm::StringRef rangeRuleOf(mlir::Value value);
void setRangeRule(mlir::Value value, llvm::StringRef text);

inline recipe::Precision precisionForBits(int bits) {
  return bits > 8 ? recipe::Precision::Int16 : recipe::Precision::Int8;
}

} // namespace quantlens::passes::marks
