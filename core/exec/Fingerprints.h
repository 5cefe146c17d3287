#pragma once

#include "core/exec/Plan.h"

namespace quantlens::exec {

/// 128 bits that stand for values. Names and positions do not count, so they hold across programs.
using Fingerprint = std::pair<uint64_t, uint64_t>;

Fingerprint fingerprintOf(llvm::ArrayRef<Tensor> sample);

/// By tensor, for those of the first function: all that goes into its values but the sample.
/// `inputs` are that function's, in the order of the sample's arrays. The plan must not be
/// stateful.
std::vector<Fingerprint> fingerprintsOf(const Plan &plan, llvm::ArrayRef<TensorId> inputs);

} // namespace quantlens::exec
