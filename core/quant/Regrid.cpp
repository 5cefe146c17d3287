#include "core/quant/Regrid.h"

#include "core/quant/Runs.h"

#include <algorithm>
#include <map>

namespace quantlens::quant {
namespace {

double nearestStep(double steps, double limit) {
  return std::clamp(std::round(steps), -limit, limit);
}

/// By how much the scale grows. `counts` tells how often each old integer occurs.
double bestStretch(const std::map<int, size_t> &counts, double limit) {
  const double peak = counts.empty() ? 0 : std::max(-counts.begin()->first, counts.rbegin()->first);
  if (peak <= limit)
    return 1;
  constexpr int candidates = 256;
  const double widest = std::max(2.0, peak / limit);
  std::pair<double, double> best = {INFINITY, 1};
  for (int candidate = 0; candidate <= candidates; ++candidate) {
    const double stretch = 1 + (widest - 1) * candidate / candidates;
    double error = 0;
    for (const auto [value, count] : counts)
      error += static_cast<double>(count) *
               std::pow(nearestStep(value / stretch, limit) * stretch - value, 2);
    best = std::min(best, {error, stretch});
  }
  return best.second;
}

/// Rounds to the nearest, and then those that were closest to a tie the other way, until the sum is
/// as it was.
void roundKeepingSum(std::vector<double> &steps, double limit) {
  const std::vector<double> exact = steps;
  double missing = 0;
  for (double &step : steps) {
    const double rounded = nearestStep(step, limit);
    missing += step - rounded;
    step = rounded;
  }
  const double direction = missing < 0 ? -1 : 1;
  std::vector<std::pair<double, size_t>> costs;
  for (size_t index = 0; index < steps.size(); ++index)
    if (const double gap = (exact[index] - steps[index]) * direction;
        gap > 0 && std::abs(steps[index] + direction) <= limit)
      costs.emplace_back(-gap, index);
  const auto count = std::min<ptrdiff_t>(std::lround(std::abs(missing)), std::ssize(costs));
  std::ranges::nth_element(costs, costs.begin() + count);
  for (const auto &[cost, index] : std::span(costs).first(count))
    steps[index] += direction;
}

} // namespace

Regridded regrid(FloatTensor weights, const Params &old, const Storage &storage,
                 std::optional<int32_t> channelAxis, bool isPerAxis) {
  const std::optional<int32_t> axis = isPerAxis ? channelAxis : std::nullopt;
  Regridded result{paramsForConstant(weights, storage, axis),
                   {weights.values.begin(), weights.values.end()}};
  if (old.storage.bits > 8 || (old.axis && old.axis != axis) || weights.values.empty())
    return result;

  const Runs runs(weights.shape, channelAxis);
  const auto forEachIn = [&](size_t channel, auto visit) {
    for (size_t start = channel * runs.length; start < runs.total;
         start += runs.channels * runs.length)
      std::ranges::for_each(std::span(result.values).subspan(start, runs.length), visit);
  };
  const auto limit = static_cast<double>(storage.max);
  for (size_t group = 0; group < result.params.scales.size(); ++group) {
    const size_t end = axis ? group + 1 : runs.channels;
    const double step = old.scales[old.axis ? group : 0];
    std::map<int, size_t> counts;
    for (size_t channel = group; channel < end; ++channel)
      forEachIn(channel, [&](float value) { ++counts[std::lround(value / step)]; });
    const double stretch = bestStretch(counts, limit);
    result.params.scales[group] = step * stretch;
    for (size_t channel = group; channel < end; ++channel) {
      std::vector<double> steps;
      forEachIn(channel, [&](float value) { steps.push_back(std::round(value / step) / stretch); });
      roundKeepingSum(steps, limit);
      auto next = steps.begin();
      forEachIn(channel,
                [&](float &value) { value = static_cast<float>(*next++ * step * stretch); });
    }
  }
  return result;
}

} // namespace quantlens::quant
