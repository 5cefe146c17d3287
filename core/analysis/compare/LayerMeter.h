#pragma once

#include "core/analysis/StreamingHistogram.h"
#include "core/analysis/compare/ErrorSums.h"
#include "core/analysis/compare/Lockstep.h"

namespace quantlens::analysis {

/// One layer's statistics, in a size that does not depend on the number of samples.
class LayerMeter {
public:
  /// Which samples the costly figures are taken from.
  struct Effort {
    snapshot::Detail detail = snapshot::Detail::Layers;
    size_t sampleCount = 0;
  };

  LayerMeter(const Pair &pair, const Layer &layer, Effort effort);

  /// `values.got` is as the tensor stores it. Returns whether the layer clips notably in this
  /// sample. `readsClipped` is the same of any of its inputs.
  bool measure(size_t sample, Values values, bool readsClipped, Lockstep &lockstep);
  void merge(LayerMeter other);

  /// False if the two tensors turned out to differ in size.
  bool isComparable() const { return isComparable_; }
  snapshot::LayerError result() const;
  /// What the rounding of its inputs alone does to its result; nothing if it was not run alone.
  std::optional<double> inheritedSqnrDb() const;
  /// Only if clipping is most of the local error: that of the weights and the arithmetic.
  std::optional<double> sqnrDbWithoutClipping() const;

private:
  struct SliceSums {
    ErrorSums accumulated;
    ErrorSums rounding;
  };

  /// For how many samples this one stands in the costly figures; 0 if it is passed over.
  size_t weightOf(size_t sample, const ErrorSums &accumulated, bool hasClipping) const;
  void measureClosely(const Values &values, size_t weight, Lockstep &lockstep);
  void measureSlices(const Values &values, ErrorSums SliceSums::*sums, size_t weight,
                     exec::BufferPool &pool);
  /// Stored values as `measureError` takes them: as they are if one scale gives their meaning.
  exec::Tensor readable(const exec::Tensor &stored, exec::BufferPool &pool) const;
  /// `values.got` is readable.
  ErrorSums errorOf(const Values &values, exec::Clamp bounds = {},
                    ChannelSums *channels = nullptr) const;

  const Pair &pair_;
  const Layer &layer_;
  const exec::TensorInfo &info_;
  Effort effort_;
  /// Only for a tensor with one sound scale.
  std::optional<double> step_;
  exec::Clamp bounds_;
  exec::Affine affine_;

  bool isComparable_ = true;
  bool runsAlone_;
  ErrorSums accumulated_;
  ErrorSums local_;
  ErrorSums rounding_;
  ErrorSums arithmetic_;
  ErrorSums inherited_;
  ChannelSums channels_;
  std::vector<SliceSums> slices_;
  StreamingHistogram wantedHistogram_;
  /// What came is counted in one of these two.
  StreamingHistogram gotHistogram_;
  ByteCounts gotBytes_;
};

} // namespace quantlens::analysis
