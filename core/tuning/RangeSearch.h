#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// The calibrated ranges, less what the ops that read a tensor cannot tell apart: a LOGISTIC's
/// input beyond 6.3, say.
Candidate withoutSaturation(Candidate candidate);

/// Pixels and the like take few values, evenly spaced. A slightly wider range may hold them
/// exactly, or at least not halfway between its steps.
Candidate withAlignedInputs(Candidate candidate, llvm::ArrayRef<Sample> samples);

/// Ranges that hold the values of all samples, as calibration's do, with some room for others, and
/// no more than ops tell apart.
Candidate withObservedRanges(Candidate candidate, const SampleSplit &samples, const Job &job);

/// Narrows each group's range for as long as finer steps win more at the outputs than clipping
/// loses there, on the fitted samples. Each is measured alone, but the errors of clipping many
/// may add up to far more, so there are several results: from the most cautious to the boldest.
std::vector<Candidate> searchRanges(Candidate candidate, const SampleSplit &samples,
                                    const Job &job);

} // namespace quantlens::tuning
