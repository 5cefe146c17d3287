#pragma once

#include <mlir/IR/PatternMatch.h>

namespace quantlens::passes {

enum class Preserve { Nothing, InputsAndOutputs };

/// Removes the Q-DQ pairs that passes inserted and no op absorbed.
void addVolatilePairPatterns(mlir::RewritePatternSet &patterns, Preserve preserve);
/// Lets an op give a requantized result's type directly.
void addTrivialRequantizePatterns(mlir::RewritePatternSet &patterns);
/// Folds reshapes and transposes of quantized constants.
void addConstantLayoutPatterns(mlir::RewritePatternSet &patterns);

} // namespace quantlens::passes
