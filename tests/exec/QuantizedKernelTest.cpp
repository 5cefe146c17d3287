#include "core/exec/FixedFunctions.h"
#include "core/exec/simd/Integers.h"
#include "tests/exec/Programs.h"
#include "tests/exec/Targets.h"
#include "tests/testing/Testing.h"

#include <numeric>

namespace quantlens::exec {
namespace {
using enum ElementType;
using ::testing::Each;
using ::testing::ElementsAre;

TensorInfo storedAs(ElementType type, Affine affine, const Tensor &value = {}) {
  const auto storage = quant::Storage::of(bitWidthOf(type), isSignedInteger(type));
  return {"", type, quant::Params{storage, {affine.scale}, {affine.zeroPoint}}, value};
}

/// All operands are constants.
Tensor evaluate(const std::string &op, const std::vector<TensorInfo> &operands,
                const TensorInfo &result, const Options &options = {}) {
  ProgramBuilder builder;
  std::vector<TensorId> ids;
  ids.reserve(operands.size());
  for (const TensorInfo &operand : operands)
    ids.push_back(builder.add(operand));
  builder.op(op, ids, options, result);
  return builder.run({});
}

TensorInfo plain(const Tensor &value) {
  return {.type = value.type(), .value = value};
}

Tensor everyByte(ElementType type, ShapeRef shape) {
  std::vector<double> values(256);
  std::iota(values.begin(), values.end(), boundsOf(type).low);
  return tensorOf(shape, values, type);
}

TEST_P(Kernels, VectorsRescaleAsScalarsDo) {
  for (int trial = 0; trial < 200; ++trial) {
    const Requantization last{
        {static_cast<int32_t>(between(-INT32_MAX, INT32_MAX)), static_cast<int>(between(-31, 4))}};
    std::vector<int32_t> values(between(1, 70));
    for (int32_t &value : values)
      value = static_cast<int32_t>(between(-(1 << 27), 1 << 27) >> between(0, 27));
    std::vector<int32_t> results(values.size());
    simd::requantize({Int32, values.data()}, 0, last, {Int32, results.data()}, std::ssize(values));
    std::ranges::transform(values, values.begin(), last);
    ASSERT_EQ(results, values);
  }
}

TEST_P(Kernels, EveryPairOfBytesAddsUpAsInTheRuntime) {
  for (int trial = 0; trial < 8; ++trial) {
    const ElementType type = trial % 2 == 0 ? Int8 : UInt8;
    const Bounds bounds = boundsOf(type);
    // Scales with few bits give many exact ties.
    const auto anyAffine = [&] {
      return Affine{static_cast<float>(between(1, trial < 3 ? 4 : 100000)) / 1024,
                    static_cast<int32_t>(between(bounds.low, bounds.high))};
    };
    const Affine left = anyAffine(), right = anyAffine(), sum = anyAffine();
    const int sign = trial % 3 == 0 ? -1 : 1;
    const std::vector<double> results =
        valuesOf(evaluate(sign > 0 ? "ADD" : "SUB",
                          {storedAs(type, left, everyByte(type, {256, 1})),
                           storedAs(type, right, everyByte(type, {256}))},
                          storedAs(type, sum)));

    const double common = 2.0 * std::max(left.scale, right.scale);
    const Multiplier leftRatio = toRuntimeFixedPoint(left.scale / common);
    const Multiplier rightRatio = toRuntimeFixedPoint(right.scale / common);
    const Requantization last{toRuntimeFixedPoint(common / sum.scale / (1 << 20)), sum.zeroPoint,
                              bounds};
    int wrong = 0;
    for (int at = 0; at < 65536; ++at)
      wrong += results[at] !=
               last(rescale((at / 256 + bounds.low - left.zeroPoint) << 20, leftRatio) +
                    sign * rescale((at % 256 + bounds.low - right.zeroPoint) << 20, rightRatio));
    EXPECT_EQ(wrong, 0) << trial;
  }
}

TEST_P(Kernels, QuantizingRoundsHalvesAwayAndSaturates) {
  const Tensor real =
      tensorOf({8}, {0.5, -0.5, std::nextafter(0.5F, 0.0F), 2.5, 1e30, -INFINITY, NAN, -1e10});
  EXPECT_THAT(valuesOf(evaluate("QUANTIZE", {plain(real)}, storedAs(Int8, {1, -3}))),
              ElementsAre(-2, -4, -3, 0, 127, -128, -3, -128));
}

TEST_P(Kernels, EachChannelTakesItsOwnScale) {
  for (const int64_t inner : {1, 5, 40}) {
    TensorInfo info = storedAs(Int16, {});
    info.params = {info.params->storage, {0.5, 0.25, 0.125}, {0, 1, 2}, 1};
    const Tensor ones = tensorOf({2, 3, inner}, std::vector(6 * inner, 1.0));
    info.value = evaluate("QUANTIZE", {plain(ones)}, info);
    for (const auto [at, value] : llvm::enumerate(info.value.values<int16_t>()))
      ASSERT_EQ(value, std::vector({2, 5, 10})[at / inner % 3]) << inner;
    EXPECT_THAT(valuesOf(evaluate("DEQUANTIZE", {info}, {})), Each(1));
  }
}

/// An op whose quantized kernel must stay near its float kernel.
struct Likeness {
  std::string op;
  /// The shapes of its quantized operands, and the operands that follow them.
  std::vector<Shape> shapes;
  std::vector<Tensor> rest;
  Options options;
  enum : uint8_t { OwnScale, SameScale, Probability } result = OwnScale;
  /// In steps of int16, whose kernels interpolate. Bytes are within one and a half.
  double wideTolerance = 1.5;
};

std::vector<Likeness> likenesses() {
  const Options window{{"filter_height", 3}, {"filter_width", 2}, {"stride_h", 2}, {"stride_w", 1}};
  const Shape images{2, 5, 4, 19};
  return {
      {"ADD", {images, {19}}},
      {"SUB", {{2, 5, 1, 1}, images}},
      {"MUL", {{700, 3}, {3}}},
      {"MUL", {images, {2, 1, 1, 19}}},
      {"PRELU", {images, {19}}},
      {"SQUARED_DIFFERENCE", {images, {}}, {}, {}, Likeness::OwnScale, 6},
      {"MAXIMUM", {images, {4, 1}}, {}, {}, Likeness::SameScale},
      {"MEAN", {images}, {integerList({1, 2})}},
      {"SUM", {images}, {integerList({-1})}},
      {"REDUCE_MIN", {images}, {integerList({0, 3})}, {}, Likeness::SameScale},
      {"AVERAGE_POOL_2D", {images}, {}, window, Likeness::SameScale},
      {"MAX_POOL_2D", {{1, 5, 4, 3}}, {}, window, Likeness::SameScale},
      {"RESIZE_BILINEAR",
       {images},
       {integerList({10, 16})},
       {{"half_pixel_centers", 1}},
       Likeness::SameScale},
      {"PAD", {{3, 4}}, {integerList({1, 0, 2, 1})}, {}, Likeness::SameScale},
      {"SOFTMAX", {{7, 37}}, {}, {{"beta", 1.0}}, Likeness::Probability, 6},
      {"SOFTMAX", {{900, 3}}, {}, {{"beta", 1.0}}, Likeness::Probability, 12},
      {"LOGISTIC", {images}, {}, {}, Likeness::Probability, 3},
      {"HARD_SWISH", {images}},
      {"GELU", {images}},
      {"RELU6", {images}},
      {"LEAKY_RELU", {images}, {}, {{"alpha", 0.2}}},
      {"ABS", {images}},
      {"SIN", {images}},
      {"EXP", {images}, {}, {}, Likeness::OwnScale, 4},
  };
}

Affine fitted(ElementType type, double reach, int32_t offCentre) {
  const Bounds bounds = boundsOf(type);
  const int32_t half = (bounds.high - bounds.low) / 2;
  return {static_cast<float>(reach / (half - offCentre)),
          type == Int16 ? 0 : bounds.high - half + offCentre};
}

TEST_P(Kernels, QuantizedOpsStayNearTheirFloatKernelsAndAgreeOnAllTargets) {
  for (const Likeness &test : likenesses()) {
    for (const ElementType type : {Int8, UInt8, Int16}) {
      SCOPED_TRACE(test.op + " on " + std::string(nameOf(type)));
      std::vector<TensorInfo> stored, real;
      for (const Shape &shape : test.shapes) {
        const bool differs = !stored.empty() && test.result == Likeness::OwnScale;
        TensorInfo info = storedAs(type, differs ? fitted(type, 4.3, 2) : fitted(type, 3, 9));
        info.value = evaluate("QUANTIZE", {plain(randomFloats(random, shape, 3))}, info);
        stored.push_back(info);
        real.push_back(plain(evaluate("DEQUANTIZE", {info}, {})));
      }
      for (const Tensor &operand : test.rest)
        real.push_back(stored.emplace_back(plain(operand)));
      const std::vector<double> wanted = valuesOf(evaluate(test.op, real, {}, test.options));

      const auto [lowest, highest] = std::ranges::minmax(wanted);
      Affine affine = fitted(type, 1.03 * std::max(-lowest, highest), 5);
      if (test.result == Likeness::SameScale)
        affine = affineOf(stored.front());
      else if (test.result == Likeness::Probability)
        affine = type == Int16 ? Affine{0x1p-15F, 0} : Affine{0x1p-8F, boundsOf(type).low};
      const auto run = [&] {
        return valuesOf(evaluate(test.op, stored, storedAs(type, affine), test.options));
      };
      const std::vector<double> results = run();
      double worst = 0;
      for (const auto [result, exact] : llvm::zip_equal(results, wanted))
        worst = std::max(worst, std::abs(result - affine.zeroPoint - exact / affine.scale));
      EXPECT_LE(worst, type == Int16 ? test.wideTolerance : 1.5);

      hwy::SetSupportedTargetsForTest(0);
      EXPECT_EQ(run(), results);
      hwy::SetSupportedTargetsForTest(GetParam());
    }
  }
}

TEST(FixedFunctions, AreNearTheRealOnes) {
  const auto realOf = [](Multiplier m) { return std::ldexp(m.mantissa, m.exponent - 31); };
  for (int32_t x = 2; x < INT32_MAX / 2; x += x / 3 + 1) {
    ASSERT_NEAR(realOf(inverseSquareRootOf(x)) * std::sqrt(x), 1, 1e-4) << x;
    ASSERT_NEAR(realOf(reciprocalOf(x, 31)) * x, 1, 1e-6) << x;
    ASSERT_NEAR(std::ldexp(expOfNonPositive(-x), -31), std::exp(std::ldexp(-x, -26)), 1e-6) << x;
    const int32_t atLeastOne = x + (1 << 19);
    ASSERT_NEAR(std::ldexp(logarithmOf(atLeastOne), -26), std::log(std::ldexp(atLeastOne, -19)),
                1e-5);
  }
  for (int32_t x = -140000; x < 140000; x += 997)
    ASSERT_NEAR(tabulatedTanh(x), 32768 * std::tanh(x / 12288.0), 2) << x;
}

TEST(BrokenModels, OpsThatMoveValuesIgnoreUnequalScales) {
  const TensorInfo x = storedAs(Int8, {1, 0}, tensorOf({2}, {10, -20}, Int8));
  const TensorInfo other = storedAs(Int8, {4, 7});
  EXPECT_THAT(valuesOf(evaluate("RESHAPE", {x, plain(integerList({2, 1}))}, other)),
              ElementsAre(10, -20));
  EXPECT_THAT(valuesOf(evaluate("CONCATENATION", {x, x}, other)), ElementsAre(10, -20, 10, -20));
  EXPECT_THAT(valuesOf(evaluate("PAD", {x, plain(integerList({1, 0}))}, other)),
              ElementsAre(7, 10, -20));
}

TEST(BrokenModels, OnlyAConcatenationOfUInt8Rescales) {
  const Tensor values = tensorOf({2}, {10, 200}, UInt8);
  EXPECT_THAT(valuesOf(evaluate("CONCATENATION",
                                {storedAs(UInt8, {1, 0}, values), storedAs(UInt8, {2, 5}, values)},
                                storedAs(UInt8, {1, 0}))),
              ElementsAre(10, 200, 10, 255));
}

TEST(BrokenModels, ScalesAlongAMissingAxisRunAlongOneThatFits) {
  TensorInfo bias = storedAs(Int32, {}, tensorOf({2}, {3, 3}, Int32));
  bias.params = {bias.params->storage, {1, 2}, {0, 0}, 3};
  EXPECT_THAT(valuesOf(evaluate("DEQUANTIZE", {bias}, {})), ElementsAre(3, 6));
}

TEST(BrokenModels, AnOperandWithoutAScaleCountsAsZero) {
  const Tensor values = tensorOf({2}, {10, -20}, Int8);
  EXPECT_THAT(valuesOf(evaluate("ADD", {storedAs(Int8, {1, 0}, values), plain(values)},
                                storedAs(Int8, {1, 0}))),
              ElementsAre(10, -20));
  EXPECT_THAT(valuesOf(evaluate("ADD", {plain(values), plain(values)}, {.type = Int8})),
              ElementsAre(20, -40));
}

} // namespace
} // namespace quantlens::exec
