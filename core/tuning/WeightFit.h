#pragma once

#include "core/tuning/Filter.h"
#include "core/tuning/Machine.h"

namespace quantlens::tuning {

/// One sample on its way through the float model and the quantized one.
struct Passage {
  Values exact;
  Values rounded;
};

/// Gives the op weights that lie on their grid and together come closest to the float result, and
/// moves their mean error into its bias. With `refits`, they also undo what they can of the error
/// that the op's input has gathered. The passages hold that input and the float result.
void fitWeights(Candidate &candidate, size_t op, const Filter &filter,
                llvm::ArrayRef<Passage> passages, bool refits, const Job &job);

} // namespace quantlens::tuning
