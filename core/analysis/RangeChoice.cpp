#include "core/analysis/RangeChoice.h"

#include "core/quant/Ranges.h"

#include <algorithm>
#include <cmath>

namespace quantlens::analysis {
namespace {

/// Running sums over the bins, which give the error of any range in constant time.
class ErrorModel {
public:
  ErrorModel(const StreamingHistogram &values, int bits) : values_(values), bits_(bits), sums_(1) {
    const quant::Range all = values.range();
    for (size_t bin = 0; bin < values.counts().size(); ++bin) {
      const auto count = static_cast<double>(values.counts()[bin]);
      const double low = std::max(values.lowerEdgeOf(bin), all.min);
      const double high = std::min(values.lowerEdgeOf(bin + 1), all.max);
      const Sums before = sums_.back();
      sums_.push_back({before.count + count, before.first + count * (low + high) / 2,
                       before.second + count * (low * low + low * high + high * high) / 3});
    }
  }

  /// Summed over all values. Each end is a bin's edge or the end of all values.
  double errorOf(quant::Range range) const {
    const quant::Range all = values_.range();
    range = bits_ == 16 ? quant::symmetric(range) : quant::stretchedToZero(range);
    const double step = (range.max - range.min) / (std::ldexp(1, bits_) - 1);
    const size_t end = sums_.size() - 1;
    const size_t low = range.min <= all.min ? 0 : edgeNear(range.min);
    const size_t high = range.max >= all.max ? end : edgeNear(range.max);
    // What lies within half a step of zero becomes zero, and is not spread evenly over that step.
    const size_t nearLow = std::clamp(edgeNear(-step / 2), low, high);
    const size_t nearHigh = std::clamp(edgeNear(step / 2), low, high);
    const double rounded = countIn(low, nearLow) + countIn(nearHigh, high);
    return squaredDistance(0, low, range.min) + squaredDistance(high, end, range.max) +
           squaredDistance(nearLow, nearHigh, 0) + rounded * step * step / 12;
  }

private:
  /// Of the values' zeroth, first and second powers.
  struct Sums {
    double count = 0;
    double first = 0;
    double second = 0;
  };

  size_t edgeNear(double value) const {
    const double position = (value - values_.lowerEdgeOf(0)) / values_.binWidth();
    return std::lround(std::clamp(position, 0.0, static_cast<double>(sums_.size() - 1)));
  }

  double countIn(size_t from, size_t to) const { return sums_[to].count - sums_[from].count; }

  double squaredDistance(size_t from, size_t to, double target) const {
    return sums_[to].second - sums_[from].second -
           2 * target * (sums_[to].first - sums_[from].first) + target * target * countIn(from, to);
  }

  const StreamingHistogram &values_;
  int bits_;
  /// At each edge, over the bins below it.
  std::vector<Sums> sums_;
};

} // namespace

quant::Range percentileRange(const StreamingHistogram &values, double percent) {
  const quant::Range all = values.range();
  const double tail = (1 - percent / 100) / (all.min < 0 && all.max > 0 ? 2 : 1);
  if (tail <= 0)
    return all;
  const quant::Range kept{all.min < 0 ? std::min(values.quantile(tail), 0.0) : all.min,
                          all.max > 0 ? std::max(values.quantile(1 - tail), 0.0) : all.max};
  // In a tensor that is nearly all zeros, the rare values are the signal.
  return kept.min == 0 && kept.max == 0 ? all : kept;
}

quant::Range leastErrorRange(const StreamingHistogram &values, int bits) {
  const quant::Range all = values.range();
  if (values.counts().empty())
    return all;
  const ErrorModel model(values, bits);
  quant::Range best = all;
  double leastError = model.errorOf(all);
  const auto consider = [&](quant::Range range) {
    if (range.min >= range.max)
      return;
    if (const double error = model.errorOf(range); error < leastError) {
      leastError = error;
      best = range;
    }
  };
  // Each end is moved in turn. Where the range is symmetric, they must move together.
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    for (size_t bin = 0; bin < values.counts().size(); ++bin) {
      const double edge = values.lowerEdgeOf(bin);
      if (bits == 16 && edge > 0)
        consider({std::max(all.min, -edge), std::min(all.max, edge)});
      else if (edge < 0 && edge > all.min)
        consider({edge, best.max});
      else if (edge > 0 && edge < all.max)
        consider({best.min, edge});
    }
  }
  // Pixels lie exactly on the steps of their whole range, which the histogram cannot show.
  constexpr double worthwhile = 0.97;
  return leastError < worthwhile * model.errorOf(all) ? best : all;
}

} // namespace quantlens::analysis
