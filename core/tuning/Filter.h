#pragma once

#include "core/tuning/Network.h"

namespace quantlens::tuning {

/// A convolution or fully connected op whose weights and bias may be changed. Each of its output
/// channels is a sum over taps, and over the input channels of one group.
struct Filter {
  /// Absent for any other op.
  static std::optional<Filter> of(const Network &network, size_t op);

  int64_t indexOf(int64_t channel, int64_t tap, int64_t inGroup) const {
    return isDepthwise ? tap * outputs + channel : (channel * taps + tap) * depth + inGroup;
  }
  int64_t outputsPerGroup() const { return outputs / groups; }
  /// Where in `values`, the op's input, each tap's channels start for that position of its result;
  /// null on padding.
  void findTaps(const Tensor &values, const Tensor &result, int64_t position,
                const float **starts) const;

  const exec::Op *op = nullptr;
  TensorId input = exec::noTensor;
  TensorId weights = exec::noTensor;
  /// May be left out.
  TensorId bias = exec::noTensor;
  TensorId output = exec::noTensor;
  bool isDepthwise = false;
  int64_t outputs = 1;
  int64_t rowTaps = 1;
  int64_t taps = 1;
  int64_t groups = 1;
  /// The input channels of one group.
  int64_t depth = 1;
};

} // namespace quantlens::tuning
