#include "core/snapshot/Describe.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>
#include <array>

namespace quantlens::snapshot {

std::string_view nameOf(Precision precision) {
  constexpr std::array names = {"float32", "float16", "int32",  "int16", "int8",
                                "uint8",   "int4",    "hybrid", "other"};
  return names[static_cast<size_t>(precision)];
}

std::string_view nameOf(ChainKind kind) {
  constexpr std::array names = {"quantize", "dequantize", "pair", "requantize"};
  return names[static_cast<size_t>(kind)];
}

std::string_view nameOf(PortState state) {
  constexpr std::array names = {"empty", "propagated", "immutable", "requantize on input",
                                "requantize on output"};
  return names[static_cast<size_t>(state)];
}

std::string_view nameOf(Cause::Kind kind) {
  constexpr std::array names = {"calibrated_range", "trained_range",     "stored_range", "constant",
                                "fixed_output",     "user_choice",       "same_scale",   "bias",
                                "bias_overflow",    "symmetric_weights", "signedness"};
  return names[static_cast<size_t>(kind)];
}

std::string describeShape(const Tensor &tensor) {
  return tensor.shape ? formatShape(*tensor.shape) : "unranked";
}

std::string describe(const quant::Params &params) {
  if (params.axis)
    return formatted("{0} along axis {1}", formatCount(params.scales.size(), "scale"),
                     *params.axis);
  return formatted("scale {0}, zero point {1}",
                   params.scales.empty() ? "missing" : formatNumber(params.scales.front(), 4),
                   params.zeroPoints.empty() ? "missing"
                                             : std::to_string(params.zeroPoints.front()));
}

std::string describe(const quant::Range &range) {
  return formatNumber(range.min, 4) + " to " + formatNumber(range.max, 4);
}

std::string describeCoverage(const quant::Params &params) {
  if (!params.axis)
    return describe(params.range());
  quant::Params widest = params;
  const size_t channel = std::ranges::max_element(params.scales) - params.scales.begin();
  widest.scales = {params.scales[channel]};
  if (channel < params.zeroPoints.size())
    widest.zeroPoints = {params.zeroPoints[channel]};
  return describe(widest.range()) + " (in the widest channel)";
}

} // namespace quantlens::snapshot
