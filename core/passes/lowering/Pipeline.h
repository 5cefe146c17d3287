#pragma once

#include <string_view>

namespace quantlens::passes {

/// Turns a module of `tf` ops into one that can be written as .tflite. A module that holds only
/// `tfl` ops keeps them as they are, apart from its calls and `quantfork` casts.
inline constexpr std::string_view lowerToTflitePipeline =
    "quant-inline-calls,tf-lower-tensor-lists,tf-fold-constants,tf-infer-shapes,tf-fold-constants,"
    "tf-lower-to-tfl,tfl-simplify-layout{lowered-only=true},"
    "tfl-fold-batch-norm{lowered-only=true},tfl-fuse-activations{lowered-only=true},"
    "tf-lower-to-flex";

} // namespace quantlens::passes
