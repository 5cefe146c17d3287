#include "core/exec/ConstantData.h"
#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "tests/exec/Programs.h"
#include "tests/testing/Testing.h"

#include <hwy/targets.h>

#include <thread>

namespace quantlens::exec {
namespace {
using enum ElementType;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::Pointwise;

TensorInfo quantized(const Tensor &value, std::vector<double> scales,
                     std::vector<int64_t> zeroPoints = {0}) {
  return {"", value.type(), quant::Params{{}, std::move(scales), std::move(zeroPoints)}, value};
}

TensorInfo result(ElementType type, double scale, int64_t zeroPoint = 0) {
  TensorInfo info = quantized(Tensor::zeros(type, {}), {scale}, {zeroPoint});
  info.value = {};
  return info;
}

Tensor filled(ElementType type, ShapeRef shape, double value) {
  return tensorOf(shape, std::vector(elementCount(shape), value), type);
}

/// One op whose operands all have values. Those in `given` are the program's inputs.
struct OneOp {
  OneOp(std::string name, std::vector<TensorInfo> operands, TensorInfo output, Options options = {},
        std::initializer_list<size_t> given = {0}) {
    std::vector<TensorId> ids;
    for (auto [index, operand] : llvm::enumerate(operands)) {
      const bool isGiven = llvm::is_contained(given, index);
      if (isGiven)
        inputs.push_back(std::exchange(operand.value, {}));
      ids.push_back(isGiven ? builder.input(operand) : builder.add(operand));
    }
    builder.op(std::move(name), ids, std::move(options), std::move(output));
  }

  std::vector<double> run() const { return valuesOf(builder.run(inputs)); }

  ProgramBuilder builder;
  std::vector<Tensor> inputs;
};

/// An integer layer by its definition. The weights are [units, taps, taps, depth].
struct PlainLayer {
  std::vector<double> run() const {
    const Tensor &images = input.value;
    const int64_t units = weights.value.dim(0);
    const int64_t taps = weights.value.dim(1);
    const std::vector<double> x = valuesOf(images);
    const std::vector<double> w = valuesOf(weights.value);
    const int64_t depth = weights.value.dim(3);
    const int64_t unitsPerGroup = units / (images.dim(3) / depth);
    // A transposed layer links the same pixels as the layer that leads back from its output.
    const auto axis = [&](size_t index) {
      const int64_t size = images.dim(index);
      return slide(options, isTransposed ? size * stride : size, taps, stride, dilation);
    };
    const WindowAxis down = axis(1), across = axis(2);
    const int64_t pixels = isTransposed ? down.input * across.input : down.output * across.output;

    std::vector<int64_t> sums(images.dim(0) * pixels * units);
    for (int64_t at = 0; at < images.dim(0) * down.output * across.output * taps * taps; ++at) {
      const int64_t tap = at % (taps * taps);
      const int64_t narrow = at / (taps * taps);
      const int64_t row = down.inputAt(narrow / across.output % down.output, tap / taps);
      const int64_t column = across.inputAt(narrow % across.output, tap % taps);
      if (row < 0 || row >= down.input || column < 0 || column >= across.input)
        continue;
      const int64_t wide =
          (narrow / across.output / down.output * down.input + row) * across.input + column;
      for (int64_t unit = 0; unit < units; ++unit) {
        const double *from =
            &x[(isTransposed ? narrow : wide) * images.dim(3) + unit / unitsPerGroup * depth];
        const int64_t weightZero = ofUnit(weights.params->zeroPoints, unit);
        for (int64_t c = 0; c < depth; ++c)
          sums[(isTransposed ? wide : narrow) * units + unit] +=
              (static_cast<int64_t>(from[c]) - affineOf(input).zeroPoint) *
              (static_cast<int64_t>(w[(unit * taps * taps + tap) * depth + c]) - weightZero);
      }
    }
    return requantized(sums);
  }

  std::vector<double> requantized(const std::vector<int64_t> &sums) const {
    const Shape offsets = bias.integers();
    const Bounds bounds = storedBounds(activationOf(options), output);
    std::vector<double> results;
    for (const auto [at, products] : llvm::enumerate(sums)) {
      const size_t unit = at % offsets.size();
      const Multiplier multiplier = toRuntimeFixedPoint(
          affineOf(input).scale * ofUnit(weights.params->scales, unit) / affineOf(output).scale);
      const int64_t sum = products + offsets[unit];
      const int32_t scaled = bias.type() == Int64 ? rescaleWide(sum, multiplier)
                                                  : rescale(static_cast<int32_t>(sum), multiplier);
      results.push_back(bounds.clamp(int64_t{scaled} + affineOf(output).zeroPoint));
    }
    return results;
  }

  template <typename T>
  static T ofUnit(const std::vector<T> &list, size_t unit) {
    return list[unit % list.size()];
  }

  TensorInfo input, weights, output;
  Tensor bias;
  Options options;
  int64_t stride = 1;
  int64_t dilation = 1;
  bool isTransposed = false;
};

/// Runs each test on every instruction set that this CPU has.
class IntegerLayers : public ::testing::TestWithParam<int64_t> {
protected:
  IntegerLayers() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~IntegerLayers() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t between(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  }
  int64_t within(ElementType type) { return between(boundsOf(type).low, boundsOf(type).high); }

  Tensor integers(ElementType type, ShapeRef shape, int64_t reach = 0) {
    std::vector<double> values(elementCount(shape));
    for (double &value : values)
      value = static_cast<double>(reach == 0 ? within(type) : between(-reach, reach));
    return tensorOf(shape, values, type);
  }

  /// Few bits, so that results often lie halfway, and a product is the same in any precision.
  double scale(int exponent) { return std::ldexp(between(4, 7), exponent - 2); }

  /// Some have parameters that no converter would write.
  PlainLayer layer(int64_t groups, int64_t depth, int64_t unitsPerGroup, int64_t taps,
                   bool hasWeightZeroPoints) {
    const ElementType type = std::array{Int8, UInt8, Int16}[between(0, 2)];
    const bool isOdd = between(0, 3) == 0;
    const int64_t units = groups * unitsPerGroup;
    const int64_t inputZero = isOdd ? between(-300, 300) : type == Int16 ? 0 : within(type);
    PlainLayer plain;
    plain.input =
        quantized(integers(type, {between(1, 2), between(1, 9), between(1, 17), groups * depth}),
                  {1}, {inputZero});
    plain.weights =
        quantized(integers(type == UInt8 ? UInt8 : Int8, {units, taps, taps, depth}), {}, {});
    for (int64_t unit = 0; unit < (type == UInt8 ? 1 : units); ++unit) {
      const bool isOff = type == UInt8 || (isOdd && hasWeightZeroPoints);
      plain.weights.params->scales.push_back(
          scale(static_cast<int>(isOdd ? between(-34, 1) : between(-11, -7))));
      plain.weights.params->zeroPoints.push_back(isOff ? within(plain.weights.type) : 0);
    }
    plain.bias = integers(type == Int16 && between(0, 1) == 0 ? Int64 : Int32, {units},
                          isOdd ? 1 << 28 : 1 << 14);
    plain.output = result(type, 1, type == Int16 ? 0 : within(type));
    plain.stride = between(1, 3);
    return plain;
  }

  void setOptions(PlainLayer &plain) {
    plain.options = {{"stride_h", plain.stride},
                     {"stride_w", plain.stride},
                     {"dilation_h_factor", plain.dilation},
                     {"dilation_w_factor", plain.dilation},
                     {"fused_activation_function", between(0, 1) == 0 ? "NONE" : "RELU"}};
  }

  static TensorInfo constant(const Tensor &value) { return {.type = value.type(), .value = value}; }

  std::mt19937 random{1};
};

INSTANTIATE_TEST_SUITE_P(On, IntegerLayers,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto &info) { return hwy::TargetName(info.param); });

TEST_P(IntegerLayers, AConvolutionMatchesItsDefinition) {
  for (int trial = 0; trial < 80; ++trial) {
    PlainLayer plain = layer(between(1, 2), between(1, 13), between(1, 37), between(1, 3), true);
    plain.dilation = between(1, 2);
    setOptions(plain);
    const std::vector operands{plain.input, plain.weights, constant(plain.bias)};
    const std::vector<double> wanted = plain.run();
    ASSERT_EQ(OneOp("CONV_2D", operands, plain.output, plain.options).run(), wanted) << trial;
    ASSERT_EQ(OneOp("CONV_2D", operands, plain.output, plain.options, {0, 1, 2}).run(), wanted)
        << trial;
  }
}

TEST_P(IntegerLayers, ADepthwiseConvolutionMatchesItsDefinition) {
  for (int trial = 0; trial < 80; ++trial) {
    PlainLayer plain = layer(between(1, 35), 1, between(1, 2), between(1, 5), false);
    plain.dilation = between(1, 3);
    setOptions(plain);
    TensorInfo weights = plain.weights;
    weights.value = runOp("TRANSPOSE", {weights.value, integerList({3, 1, 2, 0})});
    const OneOp op("DEPTHWISE_CONV_2D", {plain.input, weights, constant(plain.bias)}, plain.output,
                   plain.options);
    ASSERT_EQ(op.run(), plain.run()) << trial;
  }
}

TEST_P(IntegerLayers, ATransposedConvolutionMatchesItsDefinition) {
  for (int trial = 0; trial < 40; ++trial) {
    PlainLayer plain = layer(1, between(1, 13), between(1, 19), between(1, 4), false);
    plain.isTransposed = true;
    setOptions(plain);
    const ShapeRef from = plain.input.value.shape();
    Tensor shape = Tensor::allocate(Int32, {4});
    shape.setIntegers(
        {from[0], from[1] * plain.stride, from[2] * plain.stride, plain.bias.count()});
    const OneOp op("TRANSPOSE_CONV",
                   {constant(shape), plain.weights, plain.input, constant(plain.bias)},
                   plain.output, plain.options, {2});
    ASSERT_EQ(op.run(), plain.run()) << trial;
  }
}

TEST_P(IntegerLayers, AMatrixProductMatchesItsDefinition) {
  for (const ElementType type : {Int8, Int16}) {
    for (const int64_t rows : {1, 7, 700}) {
      const int64_t depth = between(1, 40), columns = between(1, 40);
      PlainLayer plain{quantized(integers(type, {1, 1, rows, depth}), {1}, {within(Int8)}),
                       quantized(integers(type, {columns, 1, 1, depth}),
                                 {scale(type == Int8 ? -9 : -17)}, {within(Int8)}),
                       result(type, 1, within(Int8)),
                       Tensor::zeros(type == Int8 ? Int32 : Int64, {columns})};
      TensorInfo right = plain.weights;
      right.value = runOp("TRANSPOSE", {right.value, integerList({1, 2, 3, 0})});
      ASSERT_EQ(OneOp("BATCH_MATMUL", {plain.input, right}, plain.output, {}, {0, 1}).run(),
                plain.run());
    }
  }
}

// Two such products overflow 16 bits, and all of them are more than float32 can count.
TEST_P(IntegerLayers, TheLargestSumsKeepTheirLowestBit) {
  constexpr int64_t depth = 4099;
  for (const double weight : {127, -128}) {
    for (const int64_t rows : {1, 20}) {
      const std::vector operands{quantized(filled(Int8, {rows, depth}, 127), {1}, {-128}),
                                 quantized(filled(Int8, {33, depth}, weight), {1}),
                                 constant(filled(Int32, {33}, 5 - 255 * weight * depth))};
      EXPECT_THAT(OneOp("FULLY_CONNECTED", operands, result(Int8, 1)).run(), Each(5));
      EXPECT_THAT(OneOp("FULLY_CONNECTED", operands, result(Int8, 1), {}, {0, 1}).run(), Each(5));
    }
  }
}

TEST_P(IntegerLayers, ALongDepthwiseFilterOn16BitsDoesNotOverflow) {
  const OneOp op("DEPTHWISE_CONV_2D",
                 {quantized(filled(Int16, {1, 1, 1024, 2}, -32768), {1}),
                  quantized(filled(Int8, {1, 1, 1024, 2}, -128), {0x1p-20})},
                 result(Int16, 1), {{"stride_h", 1}, {"stride_w", 1}, {"padding", "VALID"}});
  EXPECT_THAT(op.run(), ElementsAre(4096, 4096));
}

TEST_P(IntegerLayers, AHybridLayerIsCloseToTheFloatOneInEachRow) {
  constexpr int64_t rows = 3, depth = 50, units = 21;
  Tensor x = randomFloats(random, {rows, depth});
  std::fill_n(x.writable(), depth, 0.0F);
  for (float &value : std::span(x.writable() + depth, depth))
    value /= 1000;
  const Tensor stored = integers(Int8, {units, depth});
  const std::vector<double> exact =
      valuesOf(runOp("FULLY_CONNECTED", {x, tensorOf(stored.shape(), valuesOf(stored))}));
  for (const int64_t isAsymmetric : {0, 1}) {
    const std::vector<double> close =
        OneOp("FULLY_CONNECTED", {constant(x), quantized(stored, {1})}, {},
              {{"asymmetric_quantize_inputs", isAsymmetric}})
            .run();
    for (const auto [row, error] : llvm::enumerate(std::array{0.0, 0.006, 6.0}))
      EXPECT_THAT(llvm::ArrayRef(close).slice(row * units, units),
                  Pointwise(DoubleNear(error), llvm::ArrayRef(exact).slice(row * units, units)));
  }
}

TEST_P(IntegerLayers, ThreadsShareOneLayerAcrossShapes) {
  const TensorInfo weights = quantized(integers(Int8, {40, 64}), {0x1p-10});
  const OneOp op("FULLY_CONNECTED", {quantized(integers(Int8, {1, 64}), {1}), weights},
                 result(Int8, 1));
  const Plan plan(op.builder.program);
  std::vector<Tensor> samples;
  for (int64_t rows = 1; rows <= 24; ++rows)
    samples.push_back(integers(Int8, {rows, 64}));
  const auto runAll = [&] {
    for (const Tensor &sample : samples)
      EXPECT_EQ(valuesOf(Interpreter(plan).run({sample}).front()),
                valuesOf(op.builder.run({sample})));
  };
  const std::jthread other(runAll);
  runAll();
}

TEST(IntegerLayerValues, ScalesThatDoNotFitTheChannelsAreNamed) {
  const OneOp op(
      "FULLY_CONNECTED",
      {quantized(filled(Int8, {1, 2}, 1), {1}), quantized(filled(Int8, {3, 2}, 1), {1, 1}, {0, 0})},
      result(Int8, 1));
  EXPECT_THAT([&] { op.run(); }, failsWith("its weights 't1' have 2 scales for 3 output channels"));
}

TEST(IntegerLayerValues, AHybridLayerPassesNaNOn) {
  const TensorInfo input{.value = tensorOf({2, 2}, {1, NAN, 1, 1})};
  EXPECT_THAT(OneOp("FULLY_CONNECTED", {input, quantized(filled(Int8, {1, 2}, 1), {1})}, {}).run(),
              ElementsAre(::testing::IsNan(), DoubleNear(2, 1e-6)));
}

TEST(IntegerLayerValues, EachBlockOfWeightsHasItsOwnScale) {
  const Tensor stored = tensorOf({1, 4}, {1, 2, 3, 4}, Int8);
  const Tensor scales = tensorOf({1, 2}, {0.5, 2}, Float16);
  EXPECT_THAT(valuesOf(dequantizeBlocks(stored, 2, scales, {})), ElementsAre(0.5, 1, 6, 8));
  EXPECT_THAT(valuesOf(dequantizeBlocks(stored, 2, scales, integerList({1, 0}))),
              ElementsAre(0, 0.5, 6, 8));
  EXPECT_THAT([&] { dequantizeBlocks(stored, 3, scales, {}); }, failsWith("blocks of 3"));
  EXPECT_THAT([&] { dequantizeBlocks(stored, 1, scales, {}); }, failsWith("list of scales"));
}

} // namespace
} // namespace quantlens::exec
