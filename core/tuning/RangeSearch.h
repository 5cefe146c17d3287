#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// The calibrated ranges, less what the ops that read a tensor cannot tell apart: a LOGISTIC's
/// input beyond 6.3, say.
Candidate withoutSaturation(Candidate candidate);

/// Ranges that hold the samples' values, with some room for others, and no more than ops tell
/// apart.
Candidate withObservedRanges(Candidate candidate, llvm::ArrayRef<Sample> samples, const Job &job);

/// Narrows each group's range for as long as finer steps win more at the outputs than clipping
/// loses there.
Candidate withSearchedRanges(Candidate candidate, llvm::ArrayRef<Sample> samples, const Job &job);

} // namespace quantlens::tuning
