#pragma once

#include "core/analysis/compare/Pairing.h"

namespace quantlens::analysis {

/// Two tensors that would be equal, were it not for quantization.
struct Link {
  TensorId quantized = exec::noTensor;
  TensorId reference = exec::noTensor;

  bool operator==(const Link &) const = default;
};

/// The steps of both networks that lead from other links to a layer.
struct Region {
  std::vector<Link> inputs;
  std::vector<size_t> steps;
  std::vector<size_t> referenceSteps;

  bool operator==(const Region &) const = default;
};

/// The part of a layer that one operand of a CONCATENATION or PACK fills.
struct Slice {
  TensorId operand = exec::noTensor;
  int64_t begin = 0;
  int64_t end = 0;
};

/// A tensor to be measured: an op's result as it is stored, or a quantized input.
struct Layer {
  Link link;
  /// The step that it is named after, and its result; no step for an input.
  std::optional<size_t> step;
  TensorId named = exec::noTensor;
  /// Absent where the layer cannot be run on its own.
  std::optional<Region> region;
  std::vector<Slice> slices;
  int64_t sliceAxis = 0;
};

/// In graph order.
std::vector<Layer> layersOf(const Network &reference, const Network &quantized,
                            const Pairing &pairing);

/// For each output of the quantized network; the reference's is noTensor if there is none.
std::vector<Link> outputLinksOf(const Network &reference, const Network &quantized,
                                const Pairing &pairing);

} // namespace quantlens::analysis
