#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

struct SweepOptions {
  /// Fit the weights anew, instead of keeping the candidate's.
  bool roundsWeights = false;
  /// See `fitWeights`.
  bool refitsWeights = false;
  /// Take each output channel's mean error out of its bias.
  bool correctsBiases = false;
};

/// Takes the samples through the float and the quantized model together, and fits each op in turn
/// to the inputs that the ops before it, as fitted, really give it.
Candidate sweep(Candidate candidate, llvm::ArrayRef<Sample> samples, SweepOptions options,
                std::string_view activity, const Job &job);

} // namespace quantlens::tuning
