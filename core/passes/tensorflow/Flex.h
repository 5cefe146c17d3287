#pragma once

#include <mlir/IR/PatternMatch.h>

namespace quantlens::passes {

/// Replaces the `tf` op by a `tfl.custom` that TensorFlow Lite's Flex delegate runs, with the same
/// operands, result types, tensor names and location. If the op has no NodeDef, this throws an
/// Error that names it and changes nothing; so do not call it from a pattern.
mlir::Operation *convertToFlex(mlir::RewriterBase &rewriter, mlir::Operation *op);

} // namespace quantlens::passes
