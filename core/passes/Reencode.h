#pragma once

#include "core/ir/Constants.h"
#include "core/ir/Dialects.h"

/// Edits of a model that is quantized already. Absent parameters stand for float32. None of these
/// goes through a rewriter or records a step.
namespace quantlens::passes {

using Encoding = std::optional<quant::Params>;

/// Whether one QUANTIZE of the runtime turns the one into the other. It cannot widen.
bool canRequantize(const quant::Params &from, const quant::Params &to);

/// What a dense constant stands for, whether it is float32, float16 or quantized with sound
/// parameters. Nothing for any other value.
std::optional<ir::FloatConstant> realValuesOf(mlir::Value constant);

/// Gives the value another encoding, which may have 64 bits. Its data and its users are untouched.
void setEncoding(mlir::Value value, const Encoding &encoding);

/// Makes the operand, a constant for which `realValuesOf` works, hold its values in `encoding`.
/// Other readers keep the old constant.
void reencodeConstant(mlir::OpOperand &operand, const Encoding &encoding);

/// Makes the operand, an op's quantized weights, symmetric, and rounds them as little as it can.
void makeWeightsSymmetric(mlir::OpOperand &weights, int bits, bool isPerAxis);

/// Brings the bias, if the op has one, to what the kernel assumes: the input's scale times the
/// weights', in 32 bits or, beside 16-bit activations, in 64; float for a float input. A channel's
/// weight scale is raised if the bias would not fit. Throws an Error if it cannot be done.
void refitBias(mlir::Operation *op);

/// Makes the operand read its value in `encoding`: from a tensor that holds it so already, or
/// through a new Q, DQ or requantize. Casts that lose their last reader are erased.
void convertOperand(mlir::OpOperand &operand, const Encoding &encoding);

/// `value`, then each value that it is a mere cast of, nearest first. A Q-DQ pair on a float value
/// rounds on purpose, so the list ends before it.
llvm::SmallVector<mlir::Value> castSourcesOf(mlir::Value value);

/// Erases the value's op if nothing reads it, and so on upwards through casts and constants.
void eraseIfUnread(mlir::Value value);

} // namespace quantlens::passes
