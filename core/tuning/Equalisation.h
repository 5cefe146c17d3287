#pragma once

#include "core/tuning/Candidate.h"
#include "core/tuning/ChannelClasses.h"
#include "core/tuning/Samples.h"

namespace quantlens::tuning {

/// All channels of a tensor share one step, which its widest channel sets. This amplifies the
/// narrow ones in the weights before them, and undoes that in the weights after.
class Equalisation {
public:
  Equalisation(const Network &network, llvm::ArrayRef<Sample> samples, const Job &job);

  /// False if no channel can gain.
  bool isPossible() const;
  /// The constants for Candidate::equalised. At a strength of 1 the channels fill their range; less
  /// is kinder to the weights that read them.
  std::map<TensorId, Tensor> constantsAt(double strength) const;

private:
  const Network &network_;
  ChannelClasses classes_;
  /// By class: the gain with which its widest channel fills its tensor's range, and the largest
  /// that is safe.
  std::vector<double> fullGains_;
  std::vector<double> limits_;
};

} // namespace quantlens::tuning
