#pragma once

#include <string_view>

namespace quantlens::passes {

/// Turns a module of `tf` ops into one that can be written as .tflite. A module that holds only
/// `tfl` ops keeps them as they are, apart from its calls and `quantfork` casts.
inline constexpr std::string_view lowerToTflitePipeline =
    "quant-inline-calls,tf-fold-constants,tf-fold-batch-norm,tf-lower-to-tfl,"
    "tfl-fuse-bias-and-activation,tf-lower-to-flex";

} // namespace quantlens::passes
