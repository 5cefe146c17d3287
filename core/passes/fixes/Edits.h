#pragma once

#include "core/passes/Reencode.h"
#include "core/passes/fixes/Repair.h"

/// What the repairs share.
namespace quantlens::passes::fixes {
using analysis::OpView;
using analysis::TensorView;

/// Makes the operand read its value in `encoding`, be it a constant or computed.
void readAs(mlir::OpOperand &operand, const Encoding &encoding);
/// Whether `readAs` can do so.
bool isConvertible(const TensorView &operand);

/// Makes the operand a float constant of what its stored integers mean by `params`, which need not
/// be sound.
void decodeConstant(mlir::OpOperand &operand, const quant::Params &params);

/// Says that the tensor's integers mean what `params` say. A constant is replaced for that.
void relabelAs(mlir::Value tensor, const quant::Params &params);

/// The op gives `encoding` from now on, and its readers get the old one through a cast.
void retypeResult(mlir::Value result, const Encoding &encoding);
/// Gives the activation, and all that must share its scale, these parameters. Biases follow.
void retypeGroup(mlir::Value activation, const quant::Params &params);

/// All readers of `old` read `replacement`, which takes over its name if it is an output.
void replaceValue(mlir::Value old, mlir::Value replacement);

/// Symmetric, or for uint8 activations with one scale and a zero point. The bias follows.
void encodeWeightsFor(mlir::Operation *op, ElementType activations);

} // namespace quantlens::passes::fixes
