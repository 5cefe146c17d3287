#include "core/snapshot/Describe.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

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

} // namespace quantlens::snapshot
