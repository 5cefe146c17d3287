#include "core/tuning/Samples.h"

#include "core/exec/Interpreter.h"
#include "core/tuning/Candidate.h"

#include <numeric>
#include <random>

namespace quantlens::tuning {
namespace {

/// Appends the results of the ops that keep state, as the float model gives them in order.
void addStateInputs(const Network &network, std::vector<Sample> &samples, const Job &job) {
  const exec::Plan plan(network.whole, job);
  exec::Interpreter interpreter(plan, job);
  const std::vector<TensorId> &inputs = network.graph().inputs;
  std::map<TensorId, size_t> positions;
  for (const auto [position, input] : llvm::enumerate(inputs))
    positions[input] = position;
  for (Sample &sample : samples) {
    std::vector<Tensor> all(inputs.size());
    interpreter.run(sample.inputs, [&](TensorId id, const Tensor &tensor) {
      if (const auto found = positions.find(id); found != positions.end())
        all[found->second] = copyOf(tensor);
    });
    sample.inputs = std::move(all);
  }
}

/// Pixels, say, are whole numbers, and the input's range may hold them exactly. So only values that
/// occur in the samples are used.
Tensor nudged(const Tensor &input, const Tensor &other, float share) {
  std::vector<float> known(input.values().begin(), input.values().end());
  llvm::append_range(known, other.values());
  llvm::sort(known);
  known.erase(llvm::unique(known), known.end());
  Tensor result = copyOf(input);
  for (const auto [index, own, far] : llvm::enumerate(input.values(), other.values())) {
    const float wanted = own + share * (far - own);
    const auto above = std::min(llvm::lower_bound(known, wanted), known.end() - 1);
    const auto below = above == known.begin() ? above : above - 1;
    result.writable()[index] = wanted - *below < *above - wanted ? *below : *above;
  }
  return result;
}

} // namespace

size_t affordableSamples(const Network &network, double seconds, size_t least, size_t most) {
  constexpr double memory = 192e6;
  double bytes = 1;
  for (const TensorId port :
       llvm::concat<const TensorId>(network.graph().inputs, network.graph().outputs))
    bytes += 2.0 * sizeof(float) * exec::elementCount(network.places[port].shape);
  const double count = std::min(seconds * workPerSecond / network.work(), memory / bytes);
  return static_cast<size_t>(std::clamp<double>(count, least, most));
}

SampleSplit SampleSplit::draw(const Network &network, const SampleSupply &supply,
                              double heldOutShare, const Job &job) {
  const auto share = static_cast<size_t>(heldOutShare * supply.count);
  const size_t fitCount = std::min(supply.count - share, affordableSamples(network, 1, 12, 384));
  const size_t checkCount =
      share == 0 ? 0 : std::min(supply.count - fitCount, affordableSamples(network, 0.5, 8, 1024));

  std::vector<size_t> indices(supply.count);
  std::iota(indices.begin(), indices.end(), 0);
  if (!network.isStateful)
    llvm::shuffle(indices.begin(), indices.end(), std::mt19937());
  std::map<size_t, size_t> positions;
  for (size_t position = 0; position < fitCount + checkCount; ++position)
    positions[indices[position]] = position;

  std::vector<Sample> samples(positions.size());
  for (const auto [done, entry] : llvm::enumerate(positions)) {
    job.report("Reading samples", done, positions.size());
    const auto [index, position] = entry;
    samples[position] = supply.load(index);
  }
  if (network.isStateful)
    addStateInputs(network, samples, job);
  const llvm::ArrayRef all(samples);
  return {all.take_front(fitCount), all.drop_front(fitCount)};
}

std::vector<Sample> withNudgedCopies(const Network &network, std::vector<Sample> samples,
                                     size_t count) {
  const size_t originals = samples.size();
  if (network.isStateful || originals < 2)
    return samples;
  std::mt19937 random;
  while (samples.size() < count) {
    const size_t base = samples.size() % originals;
    const Sample &other = samples[(base + 1 + random() % (originals - 1)) % originals];
    const float share = (random() % 2 ? 1 : -1) * (0.04F + 0.0001F * (random() % 1000));
    Sample copy{samples[base].inputs};
    for (auto [input, far] : llvm::zip_equal(copy.inputs, other.inputs)) {
      if (input.type() != ElementType::Float32 || input.shape() != far.shape())
        continue;
      input = nudged(input, far, share);
    }
    samples.push_back(std::move(copy));
  }
  return samples;
}

} // namespace quantlens::tuning
