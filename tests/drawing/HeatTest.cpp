#include "core/drawing/Heat.h"
#include "core/drawing/ErrorMap.h"
#include "core/drawing/FindingMarks.h"
#include "core/drawing/Ticks.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace quantlens::drawing {
namespace {

using namespace snapshot;
using ::testing::ElementsAre;

TEST(Heat, EveryFigureFallsInABand) {
  EXPECT_EQ(heatOf(highestSqnrDb), heatBands.front().colour);
  EXPECT_EQ(heatOf(NAN), heatBands.back().colour);
  EXPECT_EQ(heatOf(std::nullopt), palette::unmeasured);
}

TEST(Heat, RoundingNeverMakesAFigureLookPerfect) {
  EXPECT_EQ(formatSqnr(highestSqnrDb), "exact");
  EXPECT_EQ(formatSqnr(-0.01), "0.0 dB");
  EXPECT_EQ(formatShare(0), "0%");
  EXPECT_EQ(formatShare(1e-7), "<0.01%");
  EXPECT_EQ(formatShare(0.99999), "99.9%");
  EXPECT_EQ(formatShare(1), "100%");
}

TEST(Heat, ANodeIsAsBadAsItsWorstResultOrSlice) {
  const ErrorMap errors(std::make_shared<Comparison>(
      Comparison{.layers = {{.node = 1, .local = ErrorFigures{30}},
                            {.node = 1, .local = ErrorFigures{20}},
                            {.node = 2, .local = ErrorFigures{45}, .slices = {{.local = {3}}}},
                            {.node = 3}}}));
  EXPECT_EQ(errors.localSqnrOf(1), 20);
  EXPECT_EQ(errors.localSqnrOf(2), 3);
  EXPECT_EQ(errors.localSqnrOf(3), std::nullopt);
  EXPECT_EQ(errors.worstLayer()->node, 2U);
}

TEST(Heat, OnlyErrorsAndWarningsAreMarked) {
  const FindingMarks marks(Findings{.found = {{.severity = Severity::Error, .nodes = {1}},
                                              {.severity = Severity::Warning, .nodes = {1, 2}},
                                              {.severity = Severity::Note, .nodes = {3}}}});
  EXPECT_THAT(marks.byNode, ::testing::UnorderedElementsAre(std::pair(1, Severity::Error),
                                                            std::pair(2, Severity::Warning)));
}

TEST(Ticks, AreFewAndInRangeAtAnyMagnitude) {
  EXPECT_THAT(ticksBetween(-3, 42, 5), ElementsAre(0, 10, 20, 30, 40));
  EXPECT_THAT(ticksBetween(-0.5, 2.5, 20, 1), ElementsAre(0, 1, 2));
  EXPECT_THAT(ticksBetween(1, 1, 5), ElementsAre());
  EXPECT_THAT(ticksBetween(0, INFINITY, 5), ElementsAre());
  std::mt19937 random(1);
  std::uniform_real_distribution<double> spread(-30, 30);
  for (int trial = 0; trial < 1000; ++trial) {
    const double width = std::pow(10, spread(random));
    const double min = width * spread(random);
    const std::vector<double> ticks = ticksBetween(min, min + width, 6);
    ASSERT_THAT(ticks.size(), ::testing::AllOf(::testing::Ge(2), ::testing::Le(7)));
    EXPECT_GE(ticks.front(), min - 1e-6 * width);
    EXPECT_LE(ticks.back(), min + 1.000001 * width);
  }
}

} // namespace
} // namespace quantlens::drawing
