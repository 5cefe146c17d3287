#pragma once

#include "core/exec/Kernel.h"
#include "core/exec/View.h"

namespace quantlens::exec {

/// How an op reduces its first operand along the axes that its second one lists.
struct Reduction {
  explicit Reduction(const Call &call);

  /// The result's.
  Shape shape;
  /// For each element of the input, the result that it goes into, and itself.
  View results;
  View input;
  /// How many go into each result.
  int64_t terms = 1;
};

} // namespace quantlens::exec
