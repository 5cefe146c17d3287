#include "core/quant/Params.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cmath>

namespace quantlens::quant {

Storage Storage::of(int bits, bool isSigned, bool narrow) {
  const int64_t min = isSigned ? llvm::minIntN(bits) : 0;
  const int64_t max = llvm::maxIntN(isSigned ? bits : std::min(bits + 1, 64));
  return {bits, isSigned, min + (narrow ? 1 : 0), max};
}

Range Params::range() const {
  const auto zeroPoint = static_cast<double>(zeroPoints.empty() ? 0 : zeroPoints.front());
  return {scales.front() * (static_cast<double>(storage.min) - zeroPoint),
          scales.front() * (static_cast<double>(storage.max) - zeroPoint)};
}

std::string faultIn(const Params &params, const std::optional<std::vector<int64_t>> &shape) {
  const size_t count = params.scales.size();
  if (count != params.zeroPoints.size())
    return formatCount(count, "scale") + " but " +
           formatCount(params.zeroPoints.size(), "zero point");
  for (const double scale : params.scales)
    if (!std::isfinite(scale) || scale <= 0)
      return "a scale is " + formatNumber(scale) + "; it must be positive and finite";
  for (const int64_t zeroPoint : params.zeroPoints)
    if (zeroPoint < params.storage.min || zeroPoint > params.storage.max)
      return formatted("zero point {0} lies outside {1} to {2}", zeroPoint, params.storage.min,
                       params.storage.max);
  if (!params.axis)
    return {};
  const int axis = *params.axis;
  if (axis < 0 || (shape && std::cmp_greater_equal(axis, shape->size())))
    return formatted("the scales run along axis {0}, which the tensor does not have", axis);
  if (shape && (*shape)[axis] >= 0 && std::cmp_not_equal((*shape)[axis], count))
    return formatted("{0} for the {1} channels of axis {2}", formatCount(count, "scale"),
                     (*shape)[axis], axis);
  return {};
}

} // namespace quantlens::quant
