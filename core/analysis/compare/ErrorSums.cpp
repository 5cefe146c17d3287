#include "core/analysis/compare/ErrorSums.h"

#include "core/exec/simd/Difference.h"
#include "core/snapshot/Sqnr.h"

#include <cmath>
#include <numeric>

namespace quantlens::analysis {
using exec::simd::DifferenceColumns;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Drops the digits that depend on the order in which threads' sums were added.
double settled(double value) {
  return static_cast<float>(value);
}

/// A multiple of `period` that fills whole vectors, if the values are enough to gain by that.
int64_t rowWidthFor(int64_t period, int64_t count) {
  const int64_t whole = std::lcm(period, DifferenceColumns::widestVector);
  return whole * 8 <= count || period == 1 ? std::min(whole, count) : period;
}

ErrorSums sumsOfColumn(const DifferenceColumns &columns, int64_t column, int64_t count) {
  using enum DifferenceColumns::Sum;
  const int64_t rows = (count - column + columns.width() - 1) / columns.width();
  return {static_cast<double>(rows), columns[Signal][column],  columns[Noise][column],
          columns[Energy][column],   columns[Largest][column], columns[Lowest][column],
          columns[Highest][column],  columns[Clipped][column], columns[ClipNoise][column]};
}

} // namespace

double settledSqnrDbOf(double signal, double noise) {
  return settled(snapshot::sqnrDbOf(signal, noise));
}

void ErrorSums::add(double wanted, double got, exec::Clamp bounds) {
  if (!std::isfinite(wanted))
    return;
  const double difference = std::isfinite(got) ? std::abs(wanted - got) : infinity;
  const double beyond = std::max({bounds.low - wanted, wanted - bounds.high, 0.0});
  merge({1, wanted * wanted, difference * difference, std::isfinite(got) ? got * got : infinity,
         difference, wanted, wanted, beyond > 0 ? 1.0 : 0.0, beyond * beyond});
}

void ErrorSums::merge(const ErrorSums &other, double weight) {
  count += weight * other.count;
  signal += weight * other.signal;
  noise += weight * other.noise;
  energy += weight * other.energy;
  clipped += weight * other.clipped;
  clipNoise += weight * other.clipNoise;
  largest = std::max(largest, other.largest);
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

quant::Range ErrorSums::range() const {
  return min <= max ? quant::Range{min + 0.0, max + 0.0} : quant::Range{};
}

snapshot::ErrorFigures ErrorSums::figures(std::optional<double> step) const {
  snapshot::ErrorFigures result{sqnrDb(), count > 0 ? settled(std::sqrt(noise / count)) : 0};
  if (step)
    result.rmseInSteps = settled(result.rmse / *step);
  result.largest = largest;
  if (noise > 0) {
    // The law of cosines, arranged so that nothing cancels when the two are close.
    const double lengths = std::sqrt(signal * energy);
    const double gap = std::sqrt(signal) - std::sqrt(energy);
    result.cosine = lengths > 0 && std::isfinite(lengths)
                        ? settled(std::clamp(1 - (noise - gap * gap) / (2 * lengths), -1.0, 1.0))
                        : 0;
  }
  return result;
}

ErrorSums measureError(std::span<const float> wanted, std::span<const float> got,
                       exec::Clamp bounds, std::span<ErrorSums> channels) {
  ErrorSums total;
  const int64_t count = std::ssize(wanted);
  if (count == 0)
    return total;
  const int64_t period = std::max<int64_t>(std::ssize(channels), 1);
  thread_local DifferenceColumns columns;
  columns.reset(rowWidthFor(period, count));
  columns.add(wanted, got, bounds);
  for (int64_t column = 0; column < columns.width(); ++column)
    total.merge(sumsOfColumn(columns, column, count));

  if (std::isfinite(total.signal + total.noise + total.energy)) {
    for (int64_t first = 0; first < columns.width() && !channels.empty(); first += period)
      for (int64_t channel = 0; channel < period; ++channel)
        channels[channel].merge(sumsOfColumn(columns, first + channel, count));
    return total;
  }
  // Masks hold infinities, or numbers whose squares only a double can hold.
  total = {};
  for (int64_t index = 0; index < count; ++index) {
    total.add(wanted[index], got[index], bounds);
    if (!channels.empty())
      channels[index % period].add(wanted[index], got[index], bounds);
  }
  return total;
}

} // namespace quantlens::analysis
