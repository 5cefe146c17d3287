#pragma once

#include "core/analysis/OpView.h"

#include <string>
#include <vector>

/// What TensorFlow Lite's kernels need of their tensors. A check words a broken rule, and its fix
/// asks the same question to find what to repair.
namespace quantlens::analysis {

/// Why the loader refuses the tensor's numbers of scales and zero points, or its axis; empty if it
/// takes them.
std::string axisFaultOf(const TensorView &tensor);
/// The first channel whose scale is not positive and finite.
std::optional<size_t> firstInvalidScale(const TensorView &tensor);
/// The first channel whose zero point lies outside the storage type.
std::optional<size_t> firstStrayZeroPoint(const TensorView &tensor);
std::optional<size_t> firstNonZeroPoint(const TensorView &tensor);
/// The op that needs the int16 tensor's zero point to be 0, which it is not; null if there is none.
mlir::Operation *opThatNeedsZero(const TensorView &tensor);

/// The kernel takes the weights' zero points to be 0, and one is not.
bool needsSymmetricWeights(const OpView &op);
/// The weights' scales do not run along the op's output channels.
bool hasWeightsOnWrongAxis(const OpView &op);

/// Why no kernel takes the op's combination of types; empty if one does.
std::string typeFaultOf(const OpView &op, bool isForMicro = false);
/// For an op with weights and quantized activations.
bool kernelTakesWeights(const OpView &op);
bool computesInUInt8(const OpView &op);
bool hasRequantizeKernel(ElementType from, ElementType to);

/// Two ports that must share their parameters but do not.
struct ScaleClash {
  const TensorView *from = nullptr;
  const TensorView *to = nullptr;
  /// The most that reading one's integers as the other's moves a value, in the latter's steps.
  double steps = 0;
  bool isRefused = false;
};
/// The worst one.
std::optional<ScaleClash> scaleClashOf(const OpView &op);
bool haveEqualParams(const TensorView &a, const TensorView &b);

/// The parameters that the kernel gives its quantized result, whatever the file says.
std::optional<quant::Params> fixedOutputOf(const OpView &op);
struct FixedRangeFault {
  bool isRefused = false;
};
/// One that is not refused still fails on TensorFlow Lite Micro.
std::optional<FixedRangeFault> fixedRangeFaultOf(const OpView &op);

/// A bias whose scale is not the product of the input's and the weights'.
struct BiasDrift {
  size_t channel = 0;
  double scale = 0;
  double product = 0;
  /// How far that moves the result, in its steps.
  double steps = 0;
  bool isRefused = false;
};
/// Of the worst channel.
std::optional<BiasDrift> biasDriftOf(const OpView &op);

/// For each output channel, of the stored integers less their zero point.
struct WeightSums {
  std::vector<double> sums;
  std::vector<double> peaks;
  bool holdsMinus128 = false;
};
/// Nothing unless `weights` is a dense constant with sound parameters that fit `axis`.
std::optional<WeightSums> weightSumsOf(const TensorView &weights, int axis);

/// For each of a constant's scales, sound or not, whether all its values are 0.
std::vector<bool> emptyChannelsOf(const TensorView &constant);

struct BiasOverflow {
  size_t channel = 0;
  size_t channelCount = 0;
  /// The bias itself is at the limit, rather than only the accumulator's bound.
  bool isClipped = false;
  double bound = 0;
  double stored = 0;
};
std::optional<BiasOverflow> biasOverflowOf(const OpView &op, const WeightSums &weights);

/// The lowest output scale for which the op's kernel does not abort; 0 if it never does.
double abortingScaleOf(const OpView &op);
/// A ratio of scales that the XNNPACK delegate declines.
struct DeclinedRatio {
  double ratio = 0;
  quant::Range taken;
};
std::optional<DeclinedRatio> declinedRatioOf(const OpView &op);

} // namespace quantlens::analysis
