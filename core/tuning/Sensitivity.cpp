#include "core/tuning/Sensitivity.h"

#include "core/tuning/Regions.h"

namespace quantlens::tuning {

snapshot::Sensitivity measureSensitivity(const Network &network, const SampleSupply &samples,
                                         const Quantizer &quantizer, Describer describe,
                                         const Job &job) {
  constexpr size_t mostRegions = 30;
  const SampleSplit split = SampleSplit::draw(network, samples, /*heldOutShare=*/0, job);
  const Candidate candidate(network);
  snapshot::Sensitivity result;
  result.outputSqnrDb = Judge(network, split, quantizer, job)
                            .score(candidate, /*withFitted=*/true)
                            .originals.sqnrDb();

  double allMacs = 0;
  for (const Layer &layer : network.layers)
    allMacs += layer.macs;
  const auto ranked = [&](std::vector<Region> regions, size_t most) {
    std::ranges::sort(regions, {},
                      [](const Region &region) { return std::pair(-region.gain, region.ops[0]); });
    std::vector<snapshot::RegionSensitivity> entries;
    for (const Region &region : llvm::ArrayRef(regions).take_front(most)) {
      snapshot::RegionSensitivity &entry = entries.emplace_back(describe(region.ops));
      entry.recoveredDb = sqnrDbOf(1, 1 - region.gain);
      for (const size_t op : region.ops)
        entry.macShare += network.layers[op].macs / std::max(allMacs, 1.0);
    }
    return entries;
  };

  // Each rounding on each sample would take a time that grows with the square of the ops.
  constexpr double mostSeconds = 12;
  constexpr size_t mostRunsPerSample = 96;
  constexpr size_t fewestSamples = 8;
  const size_t runs = mostRunsPerSample * std::max(split.fitted.size(), fewestSamples);
  ErrorMap errors(candidate, split.fitted,
                  std::min(mostSeconds, runs * network.work() / workPerSecond), job);
  std::vector<Region> layers;
  for (const auto [op, precision] : llvm::enumerate(candidate.precisions))
    if (precision != Precision::Float)
      layers.push_back(errors.regionOf(op));
  result.layers = ranked(std::move(layers), SIZE_MAX);
  result.regions = ranked(errors.separateRegions(), mostRegions);
  return result;
}

} // namespace quantlens::tuning
