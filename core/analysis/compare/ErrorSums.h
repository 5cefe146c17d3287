#pragma once

#include "core/exec/Window.h"
#include "core/snapshot/Comparison.h"

#include <span>

namespace quantlens::analysis {

/// Without the digits that depend on the order in which threads' sums were added.
double settledSqnrDbOf(double signal, double noise);

/// All that the error figures of any number of values need.
struct ErrorSums {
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
  /// The sums of squares of the wanted values, the differences and the values that came.
  double signal = 0;
  double noise = 0;
  double energy = 0;
  double largest = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  /// The wanted values that lie out of bounds, and the squares of how far.
  double clipped = 0;
  double clipNoise = 0;
};

/// The sums of two lists of equal length. If there are `channels`, they take the values in turn,
/// and theirs are added to.
ErrorSums measureError(std::span<const float> wanted, std::span<const float> got,
                       exec::Clamp bounds = {}, std::span<ErrorSums> channels = {});

} // namespace quantlens::analysis
