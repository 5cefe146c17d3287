#include "core/drawing/Ticks.h"

#include <algorithm>
#include <cmath>

namespace quantlens::drawing {

std::vector<double> ticksBetween(double min, double max, int count, double leastStep) {
  const double rough = std::max(leastStep, (max - min) / std::max(1, count));
  if (!std::isnormal(rough) || max < min)
    return {};
  double step = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {2.0, 2.5, 2.0})
    if (step < rough)
      step *= factor;
  std::vector<double> ticks;
  const double first = std::ceil(min / step - 1e-9);
  for (int at = 0; at <= count + 1 && (first + at - 1e-9) * step <= max; ++at)
    ticks.push_back((first + at) * step);
  return ticks;
}

} // namespace quantlens::drawing
