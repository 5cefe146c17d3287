#include "core/drawing/Heat.h"

#include "core/snapshot/Comparison.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>
#include <cmath>

namespace quantlens::drawing {

Colour heatOf(std::optional<double> sqnrDb) {
  if (!sqnrDb)
    return palette::unmeasured;
  for (const HeatBand &band : heatBands)
    if (*sqnrDb >= band.leastSqnrDb)
      return band.colour;
  return heatBands.back().colour;
}

Colour textOn(Colour fill) {
  const auto isDark = [](Rgb rgb) {
    return 0.3 * ((rgb >> 16U) & 0xffU) + 0.59 * ((rgb >> 8U) & 0xffU) + 0.11 * (rgb & 0xffU) < 128;
  };
  return {(isDark(fill.light) ? palette::paper : palette::text).light,
          (isDark(fill.dark) ? palette::text : palette::paper).dark};
}

std::string formatSqnr(double sqnrDb) {
  // Adding zero turns -0 into 0.
  return sqnrDb >= snapshot::highestSqnrDb
             ? "exact"
             : formatted("{0:F1} dB", std::round(10 * sqnrDb) / 10 + 0.0);
}

std::string formatShare(double share) {
  if (share > 0 && share < 1e-4)
    return "<0.01%";
  const double percent = share < 1 ? std::min(100 * share, 99.9) : 100 * share;
  return formatNumber(percent, percent < 1 ? 2 : 3) + "%";
}

} // namespace quantlens::drawing
