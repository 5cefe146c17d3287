#pragma once

#include "core/exec/simd/Difference.h"
#include "core/snapshot/Comparison.h"

#include <span>

namespace quantlens::analysis {

/// Without the digits that depend on the order in which threads' sums were added.
double settledSqnrDbOf(double signal, double noise);

/// All that the error figures of any number of values need.
struct ErrorSums : exec::simd::Difference {
  /// A wanted value that is NaN or infinite does not count.
  void add(double wanted, double got, exec::Clamp bounds = {});
  /// As if `other` had been seen `weight` times.
  void merge(const ErrorSums &other, double weight = 1);

  double sqnrDb() const { return settledSqnrDbOf(signal, noise); }
  /// Of the wanted values; {0, 0} if there are none.
  quant::Range range() const;
  /// `step` is the scale of the tensor that holds the values, if it has one.
  snapshot::ErrorFigures figures(std::optional<double> step = {}) const;

  double count = 0;
};

using ChannelSums = exec::simd::ChannelDifferences;
void merge(ChannelSums &channels, const ChannelSums &other);
std::vector<snapshot::ChannelError> errorsOf(const ChannelSums &channels);

/// The sums of two lists of equal length. If there are `channels`, they take the values in turn,
/// and theirs are added to.
ErrorSums measureError(std::span<const float> wanted, std::span<const float> got,
                       exec::Clamp bounds = {}, ChannelSums *channels = nullptr);
/// The same where `got` is float32, or int8, uint8 or int16 that `affine` gives their meaning.
ErrorSums measureError(std::span<const float> wanted, exec::simd::Source got, exec::Affine affine,
                       exec::Clamp bounds = {}, ChannelSums *channels = nullptr);

} // namespace quantlens::analysis
