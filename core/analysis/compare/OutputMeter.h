#pragma once

#include "core/analysis/compare/ErrorSums.h"
#include "core/analysis/compare/Lockstep.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::analysis {

/// The statistics of the model as a whole: its outputs, its accuracy and its worst samples.
class OutputMeter {
public:
  explicit OutputMeter(const Pair &pair);

  /// `sample` has its index, name and label.
  void measure(snapshot::SampleError sample, llvm::ArrayRef<Values> outputs);
  void merge(const OutputMeter &other);
  /// Fills in those members. `layerBySource` has positions in its layers.
  void report(snapshot::Comparison &comparison,
              const llvm::DenseMap<TensorId, snapshot::Index> &layerBySource) const;

private:
  struct Output {
    bool isReal = false;
    bool isComparable = true;
    /// The part that may hold class scores.
    std::optional<Slice> scores;
    ErrorSums sums;
    /// The choices of a class, and those on which both networks agree.
    size_t choices = 0;
    size_t agreements = 0;
  };

  /// An index or a flag has no noise power to add to the others', so it counts only without them.
  bool countsInTotal(const Output &output) const { return output.isReal || !hasRealOutput_; }
  std::optional<int64_t> classOf(const Output &output, const exec::Tensor &values) const;
  void keepWorst(llvm::ArrayRef<snapshot::SampleError> samples);

  const Pair &pair_;
  bool hasRealOutput_ = false;
  std::vector<Output> outputs_;
  size_t labelled_ = 0;
  size_t referenceRight_ = 0;
  size_t quantizedRight_ = 0;
  std::vector<snapshot::SampleError> worst_;
};

} // namespace quantlens::analysis
