#include "core/analysis/RangeChoice.h"
#include "core/quant/Ranges.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace quantlens::analysis {
namespace {
using quant::Range;

StreamingHistogram histogramOf(const std::vector<float> &values) {
  StreamingHistogram histogram;
  histogram.add(values);
  return histogram;
}

/// By quantizing each value.
double trueError(const std::vector<float> &values, Range range, int bits) {
  const quant::Params params = quant::paramsForCalibratedRange(range, bits, /*isSigned=*/true);
  const double scale = params.scales[0];
  double sum = 0;
  for (const float value : values)
    sum += std::pow(value - std::clamp(std::round(value / scale) * scale, params.range().min,
                                       params.range().max),
                    2);
  return sum;
}

/// Heavy tails on both sides, or on one side of many zeros.
std::vector<float> activations(unsigned seed) {
  std::mt19937 random(seed);
  std::student_t_distribution<float> draw(static_cast<float>(3 + seed));
  std::vector<float> values(200'000);
  for (float &value : values)
    value = seed % 2 == 0 ? draw(random) : std::max(draw(random), 0.0F);
  return values;
}

TEST(RangeChoice, APercentileKeepsThatShare) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const std::vector<float> values = activations(seed);
    const Range range = percentileRange(histogramOf(values), 99);
    const auto kept = std::ranges::count_if(
        values, [&](float value) { return value >= range.min && value <= range.max; });
    EXPECT_NEAR(static_cast<double>(kept) / static_cast<double>(values.size()), 0.99, 3e-4);
    EXPECT_EQ(percentileRange(histogramOf(values), 100), histogramOf(values).range());
  }
}

TEST(RangeChoice, APercentileKeepsTheFewValuesAmongZeros) {
  std::vector<float> values(1000);
  values[0] = 5;
  EXPECT_EQ(percentileRange(histogramOf(values), 99), (Range{0, 5}));
}

TEST(RangeChoice, NoOtherRangeHasMuchLessError) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const std::vector<float> values = activations(seed);
    const StreamingHistogram histogram = histogramOf(values);
    const Range all = histogram.range();
    for (const int bits : {4, 8, 16}) {
      const double error = trueError(values, leastErrorRange(histogram, bits), bits);
      for (const double share : {0.1, 0.2, 0.4, 0.6, 0.8, 1.0})
        EXPECT_LT(error, 1.1 * trueError(values, {all.min * share, all.max * share}, bits))
            << "seed " << seed << ", " << bits << " bits, share " << share;
    }
  }
}

TEST(RangeChoice, PixelsKeepTheirWholeRange) {
  std::vector<float> values;
  values.reserve(256);
  for (int level = 0; level < 256; ++level)
    values.push_back(static_cast<float>(level));
  EXPECT_EQ(leastErrorRange(histogramOf(values), 8), (Range{0, 255}));
}

} // namespace
} // namespace quantlens::analysis
