#pragma once

#include "core/snapshot/Tuning.h"
#include "core/tuning/Judge.h"

namespace quantlens::tuning {

/// With fewer, none can be held out.
inline constexpr size_t leastSampleCount = 4;

struct Tuned {
  Candidate candidate;
  snapshot::Tuning report;
};

/// Cancelled once it has measured the untuned model, it returns the best so far.
Tuned tune(const Network &network, const SampleSupply &samples, const Quantizer &quantizer,
           const snapshot::TuningGoal &goal, const Job &job);

/// The names of the first and the last op's results.
std::string titleOf(const Network &network, llvm::ArrayRef<size_t> ops);

} // namespace quantlens::tuning
