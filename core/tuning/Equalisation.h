#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/ChannelClasses.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// All channels of a tensor share one step, which its widest channel sets. This amplifies the
/// narrow ones in the weights before them, and undoes that in the weights after.
class Equalisation {
public:
  Equalisation(const Network &network, const SampleSplit &samples, const Job &job);

  /// False if no channel can gain.
  bool isPossible() const;
  /// With equalised constants, none of them fitted, and ranges for the tensors that change. At a
  /// strength of 1 the channels fill their range; less is kinder to the weights that read them.
  Candidate appliedTo(Candidate candidate, double strength) const;

private:
  std::vector<float> gainsOf(TensorId tensor, double strength) const;
  std::map<TensorId, Tensor> constantsAt(double strength) const;

  const Network &network_;
  const SampleSplit &samples_;
  Job job_;
  ChannelClasses classes_;
  /// By class: the gain with which its widest channel fills its tensor's range, and the largest
  /// that is safe.
  std::vector<double> fullGains_;
  std::vector<double> limits_;
};

} // namespace quantlens::tuning
