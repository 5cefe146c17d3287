#pragma once

#include "core/passes/PassSupport.h"

namespace quantlens::passes {

#define GEN_PASS_DECL
#include "core/passes/lowering/LoweringPasses.h.inc"

/// On a function from when its `tf` ops become builtins until the rest go to Flex.
inline constexpr llvm::StringLiteral loweredMark = "tfl.from_tensorflow";

} // namespace quantlens::passes
