#pragma once

#include "core/tuning/Network.h"

namespace quantlens::tuning {

/// The real values that a quantized tensor can hold.
struct Grid {
  float low = 0;
  float high = 0;
  /// 0 for a grid that only clips.
  float step = 0;

  static Grid of(quant::Range range, int bits);
  /// Moves each value to the nearest point.
  void apply(const Tensor &values, Tensor &rounded) const;
};

/// One way to quantize a network. Copies share their tensors.
struct Candidate {
  /// As calibration and the recipe have it.
  explicit Candidate(const Network &network);

  /// The narrowest among the ops around the tensor.
  Precision precisionOf(TensorId tensor) const;
  /// Only for a tensor that is in a group.
  quant::Range rangeOf(TensorId tensor) const;
  /// Absent for a tensor that is not rounded.
  std::optional<Grid> gridOf(TensorId tensor) const;

  const Tensor &exactValueOf(TensorId constant) const;
  /// What goes into the tuned step.
  const Tensor &valueOf(TensorId constant) const;
  /// How the pipeline stores that operand of that op, if it is a constant other than a bias.
  std::optional<quant::Params> paramsFor(size_t op, size_t operand, const Tensor &values) const;

  /// Computes what the float model does, but for the gains of equalised channels.
  exec::Program exactProgram() const;
  /// With each constant as the pipeline would store it. Activations are still float.
  exec::Program roundedProgram() const;

  const Network *network;
  /// The constants that equalisation changed.
  std::map<TensorId, Tensor> equalised;
  /// The weights and biases that were fitted for their op as an integer one.
  std::map<TensorId, Tensor> fitted;
  /// By group.
  std::vector<quant::Range> ranges;
  /// For tensors of 16 bits, which have steps to spare.
  std::vector<quant::Range> wideRanges;
  /// By op.
  std::vector<Precision> precisions;
};

/// A copy that may be written to.
Tensor copyOf(const Tensor &tensor);

} // namespace quantlens::tuning
