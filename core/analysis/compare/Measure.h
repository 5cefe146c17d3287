#pragma once

#include "core/analysis/compare/Network.h"
#include "core/exec/ResultMemory.h"
#include "core/exec/SampleRunner.h"
#include "core/snapshot/Comparison.h"

namespace quantlens::analysis {

/// Samples, and the inputs that they were read for. Those are the quantized model's, in its order,
/// though perhaps of other types.
struct Feed {
  samples::SampleReader reader;
  std::vector<exec::TensorInfo> inputs;
  /// If there is one, what it knows from earlier runs is not computed again.
  exec::ResultMemory *memory = nullptr;
};

/// Runs both models on every sample. Throws an Error if nothing of them can be compared.
snapshot::Comparison measure(PlainModel reference, PlainModel quantized, Feed feed,
                             snapshot::Detail detail, const Job &job,
                             size_t threads = workerCount());

} // namespace quantlens::analysis
