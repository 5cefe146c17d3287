#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>

namespace quantlens::ir {

/// Ids live in locations: a rewrite hands them on by itself, and they never reach a file.
struct OpId {
  /// 0 where none was assigned. A return op owns one id for each operand, counting up from this.
  uint32_t self = 0;
  /// The op that a pass derived this one from.
  uint32_t origin = 0;
};

OpId idOf(mlir::Location location);

/// The location for a new op that stands beside the one at `origin` rather than in its place.
mlir::Location derivedFrom(mlir::Location origin);

/// Gives an id to each op and argument that has none or repeats another's.
void assignIds(mlir::ModuleOp module);

} // namespace quantlens::ir
