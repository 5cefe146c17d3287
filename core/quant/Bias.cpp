#include "core/quant/Bias.h"

#include <algorithm>
#include <cmath>

namespace quantlens::quant {

static double scaleOf(const Params &params, size_t channel) {
  return params.scales[params.scales.size() > 1 ? channel : 0];
}

std::optional<Params> paramsForBias(const Params &input, const Params &weights, int32_t biasAxis) {
  if (input.axis && weights.axis &&
      (input.axis != weights.axis || input.scales.size() != weights.scales.size()))
    return std::nullopt;
  const size_t channels = std::max(input.scales.size(), weights.scales.size());
  Params bias{Storage::of(32, /*isSigned=*/true),
              {},
              std::vector<int64_t>(channels, 0),
              input.axis || weights.axis ? std::optional(biasAxis) : std::nullopt};
  for (size_t channel = 0; channel < channels; ++channel)
    bias.scales.push_back(scaleOf(input, channel) * scaleOf(weights, channel));
  return bias;
}

bool haveCloseScales(const Params &a, const Params &b) {
  return std::ranges::equal(a.scales, b.scales,
                            [](double x, double y) { return std::abs(x - y) <= 1e-3 * y; });
}

bool guardBiasOverflow(std::span<const float> values, const Params &input, Params &weights,
                       Params &bias) {
  std::vector<double> reach(weights.scales.size(), 0);
  for (size_t index = 0; index < values.size(); ++index)
    reach[index % reach.size()] =
        std::max<double>(reach[index % reach.size()], std::abs(values[index]));
  bool widened = false;
  for (size_t channel = 0; channel < reach.size(); ++channel) {
    if (reach[channel] / bias.scales[channel] <= largestStoredBias)
      continue;
    bias.scales[channel] = reach[channel] / largestStoredBias;
    weights.scales[channel] = bias.scales[channel] / scaleOf(input, channel);
    widened = true;
  }
  return widened;
}

} // namespace quantlens::quant
