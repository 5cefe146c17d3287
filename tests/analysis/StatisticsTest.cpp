#include "core/analysis/StreamingHistogram.h"
#include "core/analysis/compare/ErrorSums.h"

#include <gtest/gtest.h>

#include <random>

namespace quantlens::analysis {
namespace {

std::vector<float> normalValues(std::mt19937 &random, size_t count, float deviation) {
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return std::normal_distribution(0.0F, deviation)(random); });
  return values;
}

void expectClose(const ErrorSums &got, const ErrorSums &wanted) {
  for (const auto sum : {&ErrorSums::signal, &ErrorSums::noise, &ErrorSums::energy,
                         &ErrorSums::largest, &ErrorSums::clipNoise})
    EXPECT_NEAR(got.*sum, wanted.*sum, 1e-5 * wanted.*sum);
  EXPECT_EQ(got.count, wanted.count);
  EXPECT_EQ(got.clipped, wanted.clipped);
  EXPECT_EQ(got.range(), wanted.range());
}

TEST(ErrorSums, EqualAPlainLoopForAnyNumberOfChannelsAndRows) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    const size_t period = 1 + random() % 40;
    const size_t count = period * (1 + random() % 300);
    const std::vector<float> wanted = normalValues(random, count, 1);
    const std::vector<float> got = normalValues(random, count, 1);
    const exec::Clamp bounds{-1, 1.5};
    ErrorSums total;
    std::vector<ErrorSums> byLoop(period);
    for (size_t index = 0; index < count; ++index) {
      total.add(wanted[index], got[index], bounds);
      byLoop[index % period].add(wanted[index], got[index], bounds);
    }
    ChannelSums channels(period);
    expectClose(measureError(wanted, got, bounds, &channels), total);
    for (const auto [channel, sums] : llvm::enumerate(byLoop)) {
      EXPECT_NEAR(channels.signal[channel], sums.signal, 1e-5 * sums.signal);
      EXPECT_NEAR(channels.noise[channel], sums.noise, 1e-5 * sums.noise);
      EXPECT_EQ(errorsOf(channels)[channel].range, sums.range());
    }
    expectClose(measureError(wanted, got, bounds), total);
  }
}

TEST(ErrorSums, OfStoredValuesEqualThoseOfTheirRealOnes) {
  std::mt19937 random(4);
  for (int round = 0; round < 90; ++round) {
    const ElementType type =
        std::array{ElementType::Int8, ElementType::UInt8, ElementType::Int16}[round % 3];
    exec::visitStored(type, [&]<typename T>(T) {
      const exec::Affine affine{0.02F, round - 40};
      std::vector<float> wanted = normalValues(random, 1 + random() % 5000, 1);
      if (round % 10 == 0)
        wanted.back() = INFINITY;
      std::vector<T> stored(wanted.size());
      std::ranges::generate(stored, random);
      ErrorSums byLoop;
      for (const auto [want, got] : llvm::zip_equal(wanted, stored))
        byLoop.add(want, affine.dequantize(got), {-1, 2});
      expectClose(measureError(wanted, {type, stored.data()}, affine, {-1, 2}), byLoop);
    });
  }
}

TEST(ErrorSums, GiveTheUsualFigures) {
  const snapshot::ErrorFigures figures =
      measureError(std::vector<float>{3, 4}, std::vector<float>{4, 3}).figures(0.5);
  EXPECT_NEAR(figures.sqnrDb, 10 * std::log10(25.0 / 2), 1e-5);
  EXPECT_EQ(figures.rmse, 1);
  EXPECT_EQ(figures.rmseInSteps, 2);
  EXPECT_NEAR(figures.cosine, 24.0 / 25, 1e-6);
  EXPECT_EQ(figures.largest, 1);
}

TEST(ErrorSums, SkipAMasksInfinitiesButNotAResultThatWentWrong) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> masked{-infinity, 10, -3e38F};
  EXPECT_EQ(measureError(masked, std::vector<float>{-5, 9, -3e38F}).noise, 1);
  EXPECT_EQ(measureError(std::vector<float>{1}, std::vector{std::nanf("")}).sqnrDb(),
            -snapshot::highestSqnrDb);
}

TEST(StreamingHistogram, CountsTheSameInAnyOrder) {
  std::mt19937 random(5);
  std::vector<std::vector<float>> parts{{0, 0, std::nanf("")}};
  for (const float deviation : {1e-20F, 0.01F, 1.0F, 300.0F})
    parts.push_back(normalValues(random, 700, deviation));
  StreamingHistogram inOrder(256);
  for (const std::vector<float> &part : parts)
    inOrder.add(part);
  EXPECT_EQ(inOrder.total(), 2802U);
  EXPECT_EQ(inOrder.zeroCount(), 2U);
  for (int round = 0; round < 20; ++round) {
    std::ranges::shuffle(parts, random);
    std::vector halves(2, StreamingHistogram(256));
    for (const std::vector<float> &part : parts)
      halves[random() % 2].add(part);
    halves[0].merge(halves[1]);
    EXPECT_TRUE(std::ranges::equal(halves[0].counts(), inOrder.counts()));
    EXPECT_EQ(halves[0].range(), inOrder.range());
  }
}

TEST(ByteCounts, GiveTheHistogramOfWhatTheBytesStandFor) {
  std::mt19937 random(7);
  const auto valueOf = [](uint8_t byte) { return 0.3F * static_cast<float>(byte - 100); };
  StreamingHistogram wanted(256);
  ByteCounts all;
  for (const size_t count : {0, 5, 300, 20003}) {
    std::vector<uint8_t> bytes(count);
    std::ranges::generate(bytes, random);
    ByteCounts some;
    some.add(bytes, 3);
    all.merge(some);
    wanted.add(llvm::to_vector(llvm::map_range(bytes, valueOf)), 3);
  }
  StreamingHistogram got(256);
  all.addTo(got, valueOf);
  EXPECT_TRUE(std::ranges::equal(got.counts(), wanted.counts()));
  EXPECT_EQ(got.zeroCount(), wanted.zeroCount());
  EXPECT_EQ(got.range(), wanted.range());
}

TEST(StreamingHistogram, QuantilesAreWithinABinOfTheExactOnes) {
  std::mt19937 random(6);
  std::vector<float> values = normalValues(random, 20000, 2);
  std::fill_n(values.begin(), 5000, 0);
  StreamingHistogram histogram;
  histogram.add(values, 3);
  std::ranges::sort(values);
  for (const double share : {0.01, 0.2, 0.5, 0.7, 0.99})
    EXPECT_NEAR(histogram.quantile(share), values[static_cast<size_t>(share * 20000) - 1],
                2 * histogram.binWidth());
  EXPECT_EQ(histogram.quantile(1), values.back());
}

} // namespace
} // namespace quantlens::analysis
