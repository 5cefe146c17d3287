#include "core/analysis/StreamingHistogram.h"

#include "core/exec/simd/Simd.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace quantlens::analysis {
namespace {

/// Keeps the bins per unit within float32.
constexpr int lowestExponent = -100;

} // namespace

void StreamingHistogram::add(std::span<const float> values, uint64_t weight) {
  if (values.empty())
    return;
  const exec::simd::Extent extent = exec::simd::extentOf(values);
  const float largest = std::max(-extent.min, extent.max);
  if (extent.hasNaN || std::isinf(largest)) {
    std::vector<float> finite;
    std::ranges::copy_if(values, std::back_inserter(finite),
                         [](float value) { return std::isfinite(value); });
    return add(finite, weight);
  }
  min_ = std::min(min_, extent.min);
  max_ = std::max(max_, extent.max);
  if (largest == 0) {
    zeroCount_ += weight * values.size();
    return;
  }
  widenTo(std::max(std::ilogb(largest) + 1, lowestExponent));

  // Zeros take turns among some spare bins: in a single one, each would wait for the one before.
  constexpr int spareBins = 8;
  constexpr int blockSize = 512;
  const auto binsPerUnit = static_cast<float>(1 / binWidth());
  const auto middle = static_cast<int32_t>(binCount_ / 2);
  counts_.resize(binCount_ + spareBins);
  uint64_t *counts = counts_.data();
  std::array<int32_t, blockSize> bins;
  for (size_t first = 0; first < values.size(); first += blockSize) {
    const auto length = static_cast<int>(std::min<size_t>(blockSize, values.size() - first));
    const float *block = &values[first];
    for (int i = 0; i < length; ++i) {
      const float position = block[i] * binsPerUnit;
      const auto truncated = static_cast<int32_t>(position);
      const int32_t bin = middle + truncated - (static_cast<float>(truncated) > position ? 1 : 0);
      bins[i] = block[i] == 0 ? 2 * middle + (i & (spareBins - 1)) : bin;
    }
    for (int i = 0; i < length; ++i)
      counts[bins[i]] += weight;
  }
  zeroCount_ = std::accumulate(counts + binCount_, counts + binCount_ + spareBins, zeroCount_);
  counts_.resize(binCount_);
}

void StreamingHistogram::merge(StreamingHistogram other) {
  zeroCount_ += other.zeroCount_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  if (other.counts_.empty())
    return;
  widenTo(other.exponent_);
  other.widenTo(exponent_);
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

void StreamingHistogram::widenTo(int exponent) {
  if (!counts_.empty() && exponent <= exponent_)
    return;
  const auto middle = static_cast<int64_t>(binCount_ / 2);
  const int halvings = std::min(exponent - exponent_, 62);
  std::vector<uint64_t> wider(binCount_);
  for (int64_t bin = 0; bin < std::ssize(counts_); ++bin)
    wider[middle + ((bin - middle) >> halvings)] += counts_[bin];
  counts_ = std::move(wider);
  exponent_ = exponent;
}

double StreamingHistogram::binWidth() const {
  return std::ldexp(2.0 / static_cast<double>(binCount_), exponent_);
}

double StreamingHistogram::lowerEdgeOf(size_t bin) const {
  return (static_cast<double>(bin) - static_cast<double>(binCount_) / 2) * binWidth();
}

uint64_t StreamingHistogram::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), zeroCount_);
}

quant::Range StreamingHistogram::range() const {
  // Adding 0 turns -0 into 0: which of the two was seen first depends on the order.
  return min_ <= max_ ? quant::Range{min_ + 0.0, max_ + 0.0} : quant::Range{};
}

quant::Range StreamingHistogram::extentOf(size_t bin) const {
  return {std::max<double>(lowerEdgeOf(bin), min_), std::min<double>(lowerEdgeOf(bin + 1), max_)};
}

double StreamingHistogram::quantile(double share) const {
  double remaining = share * static_cast<double>(total());
  for (size_t bin = 0; bin < counts_.size(); ++bin) {
    if (bin == binCount_ / 2 && zeroCount_ > 0) {
      remaining -= static_cast<double>(zeroCount_);
      if (remaining <= 0)
        return 0;
    }
    const auto count = static_cast<double>(counts_[bin]);
    if (count > 0 && remaining <= count)
      return std::lerp(extentOf(bin).min, extentOf(bin).max, remaining / count);
    remaining -= count;
  }
  return range().max;
}

std::vector<double> StreamingHistogram::sharesOver(quant::Range span, size_t count) const {
  std::vector<double> shares(count);
  const auto all = static_cast<double>(total());
  const auto end = static_cast<double>(count);
  const auto positionOf = [&](double value) {
    const double position = span.max > span.min ? (value - span.min) / (span.max - span.min) : 0;
    return std::clamp(position * end, 0.0, std::nextafter(end, 0.0));
  };
  const auto spread = [&](quant::Range extent, uint64_t values) {
    const double low = positionOf(extent.min);
    const double high = positionOf(extent.max);
    for (auto target = static_cast<size_t>(low); target <= static_cast<size_t>(high); ++target) {
      const auto edge = static_cast<double>(target);
      const double overlap = std::min(high, edge + 1) - std::max(low, edge);
      shares[target] +=
          static_cast<double>(values) / all * (high > low ? overlap / (high - low) : 1);
    }
  };
  if (zeroCount_ > 0)
    spread({}, zeroCount_);
  for (size_t bin = 0; bin < counts_.size(); ++bin)
    if (counts_[bin] > 0)
      spread(extentOf(bin), counts_[bin]);
  return shares;
}

} // namespace quantlens::analysis
