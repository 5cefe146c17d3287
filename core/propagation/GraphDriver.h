#pragma once

#include "core/ir/Casts.h"
#include "core/propagation/Trace.h"

namespace quantlens::propagation {

struct RuleOptions;

struct GraphOptions {
  /// The constraints of an op that takes part; null for one that stays float.
  llvm::function_ref<const ir::OpFacts *(mlir::Operation *)> constraintsOf;
  ir::CastSpelling spelling = ir::CastSpelling::Tfl;
  bool isSigned = true;
  int activationBits = 8;
  bool perAxisWeights = true;
  /// Without this, constants other than biases and fixed outputs get no type of their own.
  bool infersTypes = true;
  /// Rounds inferred scales to float32.
  bool floatScales = false;
  /// If set, it may change the options for each op.
  llvm::function_ref<void(mlir::Operation *, RuleOptions &)> adjustForOp;
};

/// Spreads the types of the function's Q-DQ pairs to the ports that must follow from them, and
/// gives each such port a volatile pair of its own. Conflicts become requantizes.
void propagateOverGraph(mlir::func::FuncOp function, const GraphOptions &options, Trace &trace);

} // namespace quantlens::propagation
