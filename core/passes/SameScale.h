#pragma once

#include "core/analysis/OpView.h"
#include "core/recipe/Recipe.h"

#include <llvm/ADT/MapVector.h>

/// How a choice for one op or tensor spreads through the ops that cannot rescale.
namespace quantlens::passes {

/// Float32, or quantized.
bool holdsRealValues(mlir::Value value);
using analysis::originOf;

/// The operands that share the type of the op's results; none for an op that can rescale.
llvm::SmallVector<mlir::Value> sameScaleInputsOf(mlir::Operation *op);

/// The op, such as SOFTMAX, whose kernel fixes the value's type; null if there is none.
mlir::Operation *opThatFixes(mlir::Value value);

/// `start`, and all activations that same-scale ops tie to it. `isTied` says whether an input of
/// such an op has the type of its results. A range op's result counts as its operand.
llvm::SmallVector<mlir::Value>
sameScaleGroupOf(mlir::Value start,
                 llvm::function_ref<bool(mlir::Operation *, mlir::Value)> isTied);

using PrecisionOf = llvm::function_ref<std::optional<recipe::Precision>(mlir::Operation *)>;

/// The same-scale ops that should change along with their neighbours: each takes the narrower of
/// the widest precision before it and the widest after it. `usual` is for ops without a choice, and
/// gives nothing for those that cannot be quantized.
llvm::MapVector<mlir::Operation *, recipe::Precision>
followersIn(mlir::func::FuncOp function, PrecisionOf chosen, PrecisionOf usual);

} // namespace quantlens::passes
