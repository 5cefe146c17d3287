#pragma once

#include "core/support/Job.h"
#include "core/tuning/Network.h"

#include <functional>

namespace quantlens::tuning {

struct Sample {
  std::vector<Tensor> inputs;
  std::optional<int64_t> label;
};

struct SampleSupply {
  size_t count = 0;
  /// Is called with rising indices.
  std::function<Sample(size_t)> load;
};

/// As many samples as time and memory allow, drawn from all of them.
struct SampleSplit {
  static SampleSplit draw(const Network &network, const SampleSupply &supply, double heldOutShare,
                          const Job &job);

  /// Inputs of Network::program, which begin with the model's own. In random order, unless the
  /// model keeps state.
  std::vector<Sample> fitted;
  std::vector<Sample> heldOut;
};

/// The samples, then copies that each lie a little towards or away from another, `count` in all.
/// A copy rounds differently in every layer, so that a small gain shows among a few samples.
std::vector<Sample> withNudgedCopies(const Network &network, std::vector<Sample> samples,
                                     size_t count);

/// How many samples fit into that much work and into memory; from `least` to `most`.
size_t affordableSamples(const Network &network, double seconds, size_t least, size_t most);

} // namespace quantlens::tuning
