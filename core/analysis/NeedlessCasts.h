#pragma once

#include "core/analysis/OpView.h"

namespace quantlens::analysis {

/// A Q or DQ that the graph could do without, or do in one step.
struct NeedlessCast {
  enum class Kind : uint8_t {
    /// It gives the type that it reads.
    Idle,
    /// An earlier cast makes the same of the same tensor.
    Duplicate,
    /// A Q of a DQ.
    ThroughFloat,
    /// A Q of a Q.
    SecondRounding,
  };

  Kind kind = Kind::Idle;
  /// What the cast's users, or else the cast itself, could read instead.
  mlir::Value source;
  /// For ThroughFloat: the ops between the DQ and the Q that only rearrange, in graph order.
  llvm::SmallVector<mlir::Operation *> between;
  /// No result would change.
  bool isExact = true;
  /// The step in between clamps values that the last type could hold.
  bool dropsClamp = false;
};

std::optional<NeedlessCast> needlessCastAt(const OpView &cast);

struct NarrowSource {
  TensorView tensor;
  /// The values that lead from it to the one asked about, which is the last.
  llvm::SmallVector<mlir::OpResult> path;
};
/// Walks up through requantizes, and through ops with one input that only move values, to the
/// tensor with the narrowest range: of equals, the nearest.
NarrowSource narrowestSourceOf(const TensorView &tensor);

} // namespace quantlens::analysis
