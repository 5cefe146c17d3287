#pragma once

#include "core/analysis/compare/Gains.h"
#include "core/analysis/compare/Layers.h"
#include "core/snapshot/Comparison.h"

namespace quantlens::analysis {

/// Two networks, and all that is known of how they correspond before either runs.
struct Pair {
  /// Throws an Error if their inputs do not correspond.
  Pair(PlainModel referenceModel, PlainModel quantizedModel, snapshot::Detail detail,
       const Job &job)
      : reference(std::move(referenceModel), job), quantized(std::move(quantizedModel), job),
        pairing(pairByStructure(reference, quantized)),
        // Outputs have no gains, and finding those of other tensors reads every weight.
        gains(detail == snapshot::Detail::Outputs ? Gains(quantized)
                                                  : Gains(reference, quantized, pairing)),
        layers(layersOf(reference, quantized, pairing)),
        outputs(outputLinksOf(reference, quantized, pairing)) {}
  Pair(const Pair &) = delete;

  Network reference;
  Network quantized;
  Pairing pairing;
  Gains gains;
  std::vector<Layer> layers;
  std::vector<Link> outputs;
};

} // namespace quantlens::analysis
