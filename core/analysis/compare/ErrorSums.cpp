#include "core/analysis/compare/ErrorSums.h"

#include "core/snapshot/Sqnr.h"

#include <cmath>

namespace quantlens::analysis {

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Drops the digits that depend on the order in which threads' sums were added.
double settled(double value) {
  return static_cast<float>(value);
}

float realAt(exec::simd::Source values, exec::Affine affine, int64_t index) {
  if (values.type == ElementType::Float32)
    return values.as<float>()[index];
  float real = 0;
  exec::visitStored(values.type,
                    [&]<typename T>(T) { real = affine.dequantize(values.as<T>()[index]); });
  return real;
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
  merge({{wanted * wanted, difference * difference, std::isfinite(got) ? got * got : infinity,
          difference, wanted, wanted, beyond > 0 ? 1.0 : 0.0, beyond * beyond},
         1});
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

void merge(ChannelSums &channels, const ChannelSums &other) {
  for (int64_t channel = 0; channel < channels.size(); ++channel)
    channels.add(channel, other[channel]);
}

std::vector<snapshot::ChannelError> errorsOf(const ChannelSums &channels) {
  std::vector<snapshot::ChannelError> errors(channels.size());
  for (int64_t channel = 0; channel < channels.size(); ++channel) {
    const ErrorSums sums{channels[channel]};
    errors[channel] = {sums.range(), sums.sqnrDb()};
  }
  return errors;
}

ErrorSums measureError(std::span<const float> wanted, std::span<const float> got,
                       exec::Clamp bounds, ChannelSums *channels) {
  return measureError(wanted, {ElementType::Float32, got.data()}, {}, bounds, channels);
}

ErrorSums measureError(std::span<const float> wanted, exec::simd::Source got, exec::Affine affine,
                       exec::Clamp bounds, ChannelSums *channels) {
  if (const auto sums = exec::simd::differenceOf(wanted, got, affine, bounds, channels);
      sums.isFinite())
    return {sums, static_cast<double>(wanted.size())};
  // Masks hold infinities, or numbers whose squares only a double can hold.
  ErrorSums total;
  for (int64_t index = 0; index < std::ssize(wanted); ++index) {
    ErrorSums one;
    one.add(wanted[index], realAt(got, affine, index), bounds);
    total.merge(one);
    if (channels)
      channels->add(index % channels->size(), one);
  }
  return total;
}

} // namespace quantlens::analysis
