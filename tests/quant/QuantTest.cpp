#include "core/quant/Bias.h"
#include "core/quant/Multiplier.h"
#include "core/quant/Ranges.h"
#include "core/quant/Values.h"
#include "tests/testing/Testing.h"

#include <cmath>
#include <random>

namespace quantlens::quant {
namespace {
using ::testing::DoubleEq;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::failsWith;

const Storage int8 = Storage::of(8, true);
const Storage narrow = Storage::of(8, true, true);

struct Constant {
  std::vector<float> values;
  std::vector<int64_t> shape = {std::ssize(values)};

  FloatTensor tensor() const { return {values, shape}; }
};

Params paramsFor(Range range, Storage storage) {
  return paramsForRanges({&range, 1}, storage);
}

template <typename Stored>
std::vector<int64_t> stored(const Constant &constant, const Params &params) {
  const Bytes bytes = quantizeValues(constant.tensor(), params);
  return {bytes.as<Stored>().begin(), bytes.as<Stored>().end()};
}

TEST(Ranges, GiveTensorFlowsScalesAndZeroPoints) {
  const Storage uint8 = Storage::of(8, false);
  const std::tuple<Range, Storage, double, int> cases[] = {
      {{-1, 2}, int8, 0.011764705882352941, -43},
      {{-1, 2}, uint8, 0.011764705882352941, 85},
      {{0, 6}, int8, 0.023529411764705882, -128},
      {{-1, 1}, int8, 0.0078431372549019607, -1},
      {{-1, 1}, uint8, 0.0078431372549019607, 128},
      {{-1, 1}, narrow, 0.0078740157480314959, 0},
      {{1, 3}, int8, 0.0078431372549019607, -128},
      {{-3, -1}, int8, 0.0078431372549019607, 127},
      {{0, 0}, int8, 3.9215686274509805e-9, 0},
      {{-1, 2}, Storage::of(4, true), 0.2, -3},
      {{-1, 2}, Storage::of(16, true), 4.5777065690089265e-5, -10923},
  };
  for (const auto &[range, storage, scale, zeroPoint] : cases)
    EXPECT_EQ(paramsFor(range, storage), (Params{storage, {scale}, {zeroPoint}, std::nullopt}))
        << range.min << " to " << range.max;
}

TEST(Ranges, StorageIsTheSmallestThatFits) {
  EXPECT_EQ(storageFor(6, true, false), int8);
  EXPECT_EQ(storageFor(2, false, true), (Storage{4, false, 1, 15}));
  EXPECT_THAT([] { storageFor(33, true, false); }, failsWith("not 33"));
}

TEST(Ranges, CalibratedOnesHoldZeroAndAreSymmetricAt16Bits) {
  EXPECT_EQ(paramsForCalibratedRange({1, 3}, 8, true), paramsFor({0, 3}, int8));
  EXPECT_THAT(paramsForCalibratedRange({0, 0}, 8, true).scales, ElementsAre(DoubleEq(2e-6 / 255)));
  const Params wide = paramsForCalibratedRange({-1, 3}, 16, true);
  EXPECT_THAT(wide.scales, ElementsAre(DoubleEq(6.0 / 65535)));
  EXPECT_THAT(wide.zeroPoints, ElementsAre(0));
}

TEST(Ranges, UnsignedBecomesSignedBySubtracting128) {
  const Params unsignedParams = paramsFor({-1, 1}, Storage::of(8, false));
  EXPECT_EQ(withSignedness(unsignedParams, true), (Params{int8, unsignedParams.scales, {0}, {}}));
  EXPECT_EQ(withSignedness(withSignedness(unsignedParams, true), false), unsignedParams);
}

// D1, D2
TEST(Weights, AreSymmetricWhateverTheirSign) {
  auto scaleOf = [](const Constant &c) {
    return paramsForConstant(c.tensor(), narrow, {}).scales[0];
  };
  EXPECT_EQ(scaleOf({{1, 2, 0.5, 3}}), 0.023622047244094488);
  EXPECT_EQ(scaleOf({{-1, -2, -0.5, -3}}), 0.023622047244094488);
  EXPECT_EQ(scaleOf({{2.5, 2.5}}), 0.01968503937007874);
  EXPECT_EQ(scaleOf({{0, 1e-9}}), 3.9370078740157481e-9);
  EXPECT_THAT(paramsForConstant(Constant{{1, -2, 0.5, 3}, {2, 2}}.tensor(), narrow, 1).scales,
              ElementsAre(0.0078740157480314959, 0.023622047244094488));
  EXPECT_EQ(rangesOf(Constant{{-1, -2}}.tensor(), {})[0], (Range{-2, -1}));
}

TEST(Values, OnlyEightBitsAddTheZeroPointBeforeRounding) {
  const Constant constant{{0.25, -0.25, 0.75, -0.75, 1.25, 200}};
  EXPECT_THAT(stored<int8_t>(constant, {int8, {0.5}, {-3}}), ElementsAre(-3, -4, -2, -5, -1, 127));
  EXPECT_THAT(stored<int16_t>(constant, {Storage::of(16, true), {0.5}, {-3}}),
              ElementsAre(-2, -4, -1, -5, 0, 397));
  EXPECT_THAT(stored<int32_t>({{1e30F, -1e30F}}, {Storage::of(32, true), {1}, {0}}),
              ElementsAre(INT32_MAX, INT32_MIN));
  EXPECT_THAT(stored<uint8_t>({{1, -2, 7}}, {Storage::of(4, true), {1}, {0}}),
              ElementsAre(0xE1, 7));
}

TEST(Values, Float32ArithmeticRoundsBeforeTheZeroPoint) {
  const Bytes bytes =
      quantizeValues(Constant{{0.25, 200}}.tensor(), {int8, {0.5}, {-3}}, Arithmetic::Float32);
  EXPECT_THAT(bytes.as<int8_t>()[0], -2);
  EXPECT_THAT(bytes.as<int8_t>()[1], 127);
}

TEST(Values, ComeBackWithinHalfAStep) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Constant constant{{}, {}};
    size_t count = 1;
    while (constant.shape.size() < 3)
      count *= constant.shape.emplace_back(1 + random() % 7);
    std::normal_distribution<float> normal(trial % 3 - 1, std::exp(trial % 9 - 4));
    std::generate_n(std::back_inserter(constant.values), count, [&] { return normal(random); });
    const auto axis = trial % 4 < 3 ? std::optional(trial % 4) : std::nullopt;
    const Storage storage = Storage::of(4 << trial % 3, trial % 5 != 0, trial % 2 == 0);
    const Params params = paramsForConstant(constant.tensor(), storage, axis);
    ASSERT_EQ(faultIn(params, constant.shape), "");
    const Bytes back =
        dequantizeValues(quantizeValues(constant.tensor(), params), constant.shape, params);
    const size_t run = axis == 0 ? count / constant.shape[0] : (axis == 1 ? constant.shape[2] : 1);
    for (size_t index = 0; index < count; ++index)
      ASSERT_NEAR(back.as<float>()[index], constant.values[index],
                  0.51 * params.scales[index / run % params.scales.size()])
          << "trial " << trial;
  }
}

TEST(Values, UnboundedOnesAreFound) {
  EXPECT_EQ(firstUnbounded(std::vector<float>{1, -1e20F}), std::nullopt);
  EXPECT_EQ(firstUnbounded(std::vector<float>{-3e38F}), 0);
  EXPECT_EQ(firstUnbounded(std::vector<float>{1, NAN, -INFINITY}), 1);
}

// D3
TEST(Bias, ScaleIsTheProductForEachChannel) {
  const Params weights{narrow, {0.0078740157480314959, 0.023622047244094488}, {0, 0}, 3};
  const Params bias = *paramsForBias(paramsFor({-1, 2}, int8), weights, 0);
  EXPECT_EQ(
      bias,
      (Params{Storage::of(32, true), {9.2635479388605835e-5, 2.779064381658175e-4}, {0, 0}, 0}));
  EXPECT_EQ(paramsForBias({int8, {1, 1, 1}, {0, 0, 0}, 3}, weights, 0), std::nullopt);
}

TEST(Bias, OverflowWidensOnlyItsChannel) {
  const Constant kernel{{1e-4, 0, 0, -5e-5}, {2, 2}};
  const Params input = paramsFor({-1, 2}, int8);
  Params weights = paramsForConstant(kernel.tensor(), narrow, 0);
  const double untouched = weights.scales[1];
  Params bias = *paramsForBias(input, weights, 0);
  ASSERT_TRUE(guardBiasOverflow(std::vector<float>{100, 1}, input, weights, bias));
  EXPECT_NEAR(bias.scales[0], 9.31323e-8, 1e-13);
  EXPECT_THAT(weights.scales, ElementsAre(DoubleNear(7.91624e-6, 1e-11), untouched));
  EXPECT_THAT(stored<int8_t>(kernel, weights), ElementsAre(13, 0, 0, -127));
}

TEST(Multiplier, IsAMantissaAndAnExponent) {
  EXPECT_EQ(toFixedPoint(0.3), (Multiplier{1288490189, -1}));
  EXPECT_EQ(toFixedPoint(1 - 1e-12), (Multiplier{1 << 30, 1}));
  EXPECT_EQ(toFixedPoint(9e-7), Multiplier());
  EXPECT_EQ(toFixedPoint(1e10), Multiplier());
  EXPECT_THAT(storedLimits({int8, {0.5}, {-3}}, 0, std::nullopt), ::testing::Pair(-3, 127));
  EXPECT_THAT(storedLimits({int8, {0.5}, {-3}}, -900, 6), ::testing::Pair(-128, 9));
}

TEST(Params, FaultsAreNamed) {
  const std::vector<int64_t> shape = {2, 3};
  EXPECT_EQ(faultIn({int8, {1, 1}, {0}, 0}, shape), "2 scales but 1 zero point");
  EXPECT_EQ(faultIn({int8, {0}, {0}}, shape), "a scale is 0; it must be positive and finite");
  EXPECT_EQ(faultIn({int8, {1}, {200}}, shape), "zero point 200 lies outside -128 to 127");
  EXPECT_EQ(faultIn({int8, {1, 1}, {0, 0}, 1}, shape), "2 scales for the 3 channels of axis 1");
  EXPECT_THAT(faultIn({int8, {1, 1}, {0, 0}, 3}, shape), ::testing::HasSubstr("axis 3"));
}

} // namespace
} // namespace quantlens::quant
