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
constexpr size_t byteValues = 256;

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

  constexpr size_t blockSize = 1024;
  const auto binsPerUnit = static_cast<float>(1 / binWidth());
  uint64_t *middle = counts_.data() + binCount_ / 2;
  std::array<int32_t, blockSize> bins;
  for (size_t first = 0; first < values.size(); first += blockSize) {
    const std::span block = values.subspan(first, std::min(blockSize, values.size() - first));
    const size_t count = exec::simd::floorNonZeros(block, binsPerUnit, bins.data());
    zeroCount_ += weight * (block.size() - count);
    for (size_t i = 0; i < count; ++i)
      middle[bins[i]] += weight;
  }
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

void ByteCounts::add(std::span<const uint8_t> bytes, uint64_t weight) {
  counts_.resize(byteValues);
  // In a single table, each of a run of equal bytes would wait for the one before.
  constexpr size_t tableCount = 8;
  size_t index = 0;
  if (bytes.size() >= 4 * tableCount * byteValues) {
    std::array<std::array<uint32_t, byteValues>, tableCount> tables{};
    for (; index + tableCount <= bytes.size(); index += tableCount)
      for (size_t table = 0; table < tableCount; ++table)
        ++tables[table][bytes[index + table]];
    for (size_t byte = 0; byte < byteValues; ++byte) {
      uint32_t count = 0;
      for (const auto &table : tables)
        count += table[byte];
      counts_[byte] += weight * count;
    }
  }
  for (const uint8_t byte : bytes.subspan(index))
    counts_[byte] += weight;
}

void ByteCounts::merge(const ByteCounts &other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  std::transform(other.counts_.begin(), other.counts_.end(), counts_.begin(), counts_.begin(),
                 std::plus());
}

void ByteCounts::addTo(StreamingHistogram &histogram,
                       llvm::function_ref<float(uint8_t)> valueOf) const {
  for (size_t byte = 0; byte < counts_.size(); ++byte)
    if (counts_[byte] > 0)
      histogram.add(std::array{valueOf(static_cast<uint8_t>(byte))}, counts_[byte]);
}

} // namespace quantlens::analysis
