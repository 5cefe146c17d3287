#include "core/analysis/compare/Measure.h"
#include "core/analysis/compare/Twin.h"
#include "tests/analysis/Networks.h"
#include "tests/testing/Testing.h"

#include <numeric>

namespace quantlens::analysis {
namespace {
using exec::Tensor;
using snapshot::Comparison;
using snapshot::Detail;
using testing::failsWith;
using namespace ::testing;

constexpr int64_t width = 8;
constexpr double floatRounding = 100;

Comparison compared(const PlainModel &reference, const PlainModel &quantized, size_t threads = 2) {
  Feed feed{{samples::Source{.randomCount = 24}, {{{"x"}, ElementType::Float32, {{1, width}}}}},
            {{"x"}}};
  return measure(reference, quantized, std::move(feed), Detail::Layers, {}, threads);
}

Tensor mapped(const Tensor &matrix, const std::function<double(int64_t, int64_t, double)> &change) {
  std::vector<double> values = valuesOf(matrix);
  for (int64_t index = 0; index < matrix.count(); ++index)
    values[index] = change(index / width, index % width, values[index]);
  return exec::tensorOf(matrix.shape(), values);
}

class Compare : public Test {
protected:
  Tensor weights() { return exec::randomFloats(random, {width, width}); }

  /// Two layers with a ReLU between them.
  static PlainModel chain(const Tensor &first, const Tensor &second, const std::string &prefix) {
    RowModel model;
    model.dense(model.dense(model.row(width), first, "RELU"), second);
    return model.plain(prefix);
  }

  static void expectExact(const Comparison &comparison, size_t layers) {
    EXPECT_THAT(comparison.leftOut, IsEmpty());
    ASSERT_THAT(comparison.layers, SizeIs(layers));
    for (const snapshot::LayerError &layer : comparison.layers) {
      EXPECT_GT(layer.local.value().sqnrDb, floatRounding) << layer.name;
      EXPECT_GT(layer.accumulated.sqnrDb, floatRounding) << layer.name;
      for (const snapshot::WeightError &constant : layer.weights)
        EXPECT_GT(constant.figures.sqnrDb, floatRounding) << constant.name;
    }
  }

  std::mt19937 random{7};
};

TEST_F(Compare, PairsParallelBranchesByTheirWeightsInAnyOrder) {
  for (int round = 0; round < 20; ++round) {
    std::vector<Tensor> matrices(5);
    std::ranges::generate(matrices, [&] { return weights(); });
    const auto build = [&](const std::string &prefix) {
      RowModel model;
      const TensorId input = model.row(width);
      std::vector<size_t> order(matrices.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random);
      std::vector<TensorId> branches(order.size());
      for (const size_t branch : order)
        branches[branch] = model.apply("TANH", {model.dense(input, matrices[branch])});
      TensorId sum = branches.front();
      for (const TensorId branch : llvm::drop_begin(branches))
        sum =
            model.apply("ADD", random() % 2 ? std::vector{sum, branch} : std::vector{branch, sum});
      return model.plain(prefix);
    };
    expectExact(compared(build("a"), build("b")), 14);
  }
}

TEST_F(Compare, SeesThroughAFusedBiasAndActivationOnEitherSide) {
  const Tensor first = weights();
  const Tensor second = weights();
  const Tensor bias = exec::randomFloats(random, {width});
  RowModel fused;
  fused.dense(fused.dense(fused.row(width), first, "RELU", bias), second);
  RowModel apart;
  const TensorId product = apart.dense(apart.row(width), first);
  apart.dense(apart.apply("RELU", {apart.apply("ADD", {product, apart.constant(bias)})}), second);
  expectExact(compared(fused.plain("a"), apart.plain("b")), 2);
  expectExact(compared(apart.plain("a"), fused.plain("b")), 2);
}

TEST_F(Compare, FindsItsWayBackAfterAnOpThatOnlyOneSideHas) {
  const Tensor first = weights();
  const Tensor second = weights();
  RowModel detour;
  const TensorId negated = detour.apply("NEG", {detour.dense(detour.row(width), first, "RELU")});
  detour.dense(detour.apply("NEG", {negated}), second);
  const Comparison comparison = compared(chain(first, second, "a"), detour.plain("b"));
  ASSERT_THAT(comparison.layers, SizeIs(2));
  EXPECT_GT(comparison.layers[1].local.value().sqnrDb, floatRounding);
  ASSERT_THAT(comparison.leftOut, SizeIs(2));
  EXPECT_EQ(comparison.leftOut[0].op, "NEG");
}

TEST_F(Compare, EqualisedChannelsAreNoError) {
  const Tensor first = weights();
  const Tensor second = weights();
  const auto gain = [](int64_t channel) { return 0.25 + 0.5 * static_cast<double>(channel); };
  const Tensor scaled =
      mapped(first, [&](int64_t row, int64_t, double x) { return x * gain(row); });
  const Tensor undone =
      mapped(second, [&](int64_t, int64_t column, double x) { return x / gain(column); });
  expectExact(compared(chain(first, second, "a"), chain(scaled, undone, "b")), 2);
}

TEST_F(Compare, GainsAreUndoneByGroupedAndMultiplyingConvolutions) {
  const Tensor first = weights();
  const auto gain = [](int64_t channel) { return 0.25 + 0.5 * static_cast<double>(channel); };
  for (const bool isDepthwise : {false, true}) {
    // Either has twice as many outputs; the first has two groups.
    const Tensor filter =
        exec::randomFloats(random, isDepthwise ? exec::Shape{1, 1, 1, 2 * width}
                                               : exec::Shape{2 * width, 1, 1, width / 2});
    const auto build = [&](bool hasGains) {
      std::vector<double> values = valuesOf(filter);
      for (int64_t at = 0; hasGains && at < filter.count(); ++at)
        values[at] /=
            gain(isDepthwise ? at / 2 : at / (filter.count() / 2) * (width / 2) + at % (width / 2));
      const Tensor scaled = mapped(
          first, [&](int64_t row, int64_t, double x) { return hasGains ? x * gain(row) : x; });
      RowModel model;
      const auto convolve = [&](const char *name, TensorId from, const Tensor &taps,
                                int64_t count) {
        return model.shaped(
            model.op(name, {from, model.constant(taps), exec::noTensor},
                     {{"stride_w", int64_t{1}}, {"stride_h", int64_t{1}}, {"padding", "VALID"}}),
            count);
      };
      const TensorId pixel =
          model.apply("RESHAPE", {model.row(width)}, {{"new_shape", exec::Shape{1, 1, 1, width}}});
      convolve(isDepthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D",
               convolve("CONV_2D", pixel, scaled.reshaped({width, 1, 1, width}), width),
               exec::tensorOf(filter.shape(), values), 2 * width);
      return model.plain("");
    };
    expectExact(compared(build(false), build(true)), 3);
  }
}

TEST_F(Compare, TheGainOfADeadChannelIsReadOffItsBias) {
  const Tensor first = weights();
  const Tensor second = weights();
  const auto build = [&](double gain, double deadWeight) {
    const auto gainOf = [&](int64_t channel) { return channel < 3 ? gain : 1; };
    RowModel model;
    const Tensor scaled = mapped(first, [&](int64_t row, int64_t, double x) {
      return row == 0 ? deadWeight : x * gainOf(row);
    });
    const Tensor bias = exec::tensorOf({width}, {gain, 0, 0, 0, 0, 0, 0, 0});
    model.dense(
        model.dense(model.row(width), scaled, "RELU", bias),
        mapped(second, [&](int64_t, int64_t column, double x) { return x / gainOf(column); }));
    return model.plain("");
  };
  expectExact(compared(build(1, 1e-12), build(8, 0)), 2);
}

TEST_F(Compare, AChannelThatNothingScalesBackIsItsLayersError) {
  const Tensor first = weights();
  const Tensor second = weights();
  const Tensor damaged =
      mapped(first, [](int64_t row, int64_t, double x) { return row == 3 ? x * 4 : x; });
  const Comparison comparison = compared(chain(first, second, "a"), chain(damaged, second, "b"));
  EXPECT_LT(comparison.layers[0].local->sqnrDb, 20);
  EXPECT_GT(comparison.layers[1].local->sqnrDb, floatRounding);
  EXPECT_LT(comparison.layers[1].accumulated.sqnrDb, 20);
  const auto &channels = comparison.layers[0].weights.at(0).channels;
  EXPECT_NEAR(channels[3].sqnrDb, -20 * std::log10(3), 1e-3);
  EXPECT_GT(channels[2].sqnrDb, floatRounding);
}

TEST_F(Compare, ARoundedTensorIsItsOpsErrorAndNotTheNextOnes) {
  RowModel model;
  const quant::Params params{{}, {0.02}, {0}};
  const TensorId product = model.dense(model.row(width), weights());
  const TensorId stored =
      model.op("QUANTIZE", {product}, {}, {.type = ElementType::Int8, .params = params});
  model.dense(model.shaped(model.op("DEQUANTIZE", {model.shaped(stored, width)}), width),
              weights());
  const PlainModel quantized = model.plain("");
  const Comparison comparison = compared(dequantizedTwinOf(quantized), quantized, 1);
  ASSERT_THAT(comparison.layers, SizeIs(2));
  const snapshot::LayerError &layer = comparison.layers[0];
  EXPECT_EQ(layer.op, "FULLY_CONNECTED");
  EXPECT_EQ(layer.params, params);
  EXPECT_EQ(layer.roundingSqnrDb, layer.local->sqnrDb);
  EXPECT_LT(layer.local->sqnrDb, 60);
  EXPECT_NEAR(llvm::sum_of(layer.referenceHistogram.shares), 1, 1e-9);
  EXPECT_EQ(comparison.layers[1].local->sqnrDb, snapshot::highestSqnrDb);
  EXPECT_EQ(comparison.outputs.at(0).layer, 1);

  const Comparison threaded = compared(dequantizedTwinOf(quantized), quantized, 5);
  EXPECT_EQ(threaded.outputSqnrDb, comparison.outputSqnrDb);
  EXPECT_EQ(threaded.layers[0].local->rmse, layer.local->rmse);
  EXPECT_EQ(threaded.layers[0].quantizedHistogram.shares, layer.quantizedHistogram.shares);
  EXPECT_EQ(threaded.worstSamples.at(9).index, comparison.worstSamples.at(9).index);
}

TEST_F(Compare, ClippingCountsOnlyAsFarAsTheNextOpsNoticeIt) {
  const auto firstLayerBefore = [&](const char *reader) {
    RowModel model;
    const auto rounded = [&](TensorId id) {
      const quant::Params fromAlmostZero{{}, {0.04}, {-127}};
      const TensorId stored =
          model.op("QUANTIZE", {id}, {}, {.type = ElementType::Int8, .params = fromAlmostZero});
      return model.shaped(model.op("DEQUANTIZE", {model.shaped(stored, width)}), width);
    };
    const TensorId product = rounded(model.dense(model.row(width), weights()));
    model.apply(reader, {rounded(model.apply("SQUEEZE", {product}))});
    const PlainModel quantized = model.plain("");
    return compared(dequantizedTwinOf(quantized), quantized).layers.at(0);
  };
  const snapshot::LayerError harmless = firstLayerBefore("RELU");
  EXPECT_LT(harmless.local->sqnrDb, 10);
  EXPECT_GT(harmless.worstLocalSqnrDb(), 25);
  EXPECT_LT(firstLayerBefore("NEG").worstLocalSqnrDb(), 10);
}

TEST_F(Compare, LeavesOutWhatDependsOnACustomOp) {
  RowModel model;
  const TensorId product = model.dense(model.row(width), weights());
  const TensorId unknown = model.apply("Mystery", {product});
  model.function().ops.back().isCustom = true;
  const TensorId lost = model.apply("RELU", {unknown});
  model.function().outputs = {model.apply("TANH", {product}), lost};
  const Comparison comparison = compared(model.plain(""), model.plain(""));
  EXPECT_THAT(comparison.layers, SizeIs(2));
  EXPECT_THAT(comparison.outputs, SizeIs(1));
  EXPECT_THAT(comparison.leftOut,
              ElementsAre(Field(&snapshot::LeftOut::reason, "it is a custom op"),
                          Field(&snapshot::LeftOut::reason, HasSubstr("depends on Mystery"))));
}

TEST_F(Compare, RefusesAReferenceWithOtherInputs) {
  RowModel wider;
  wider.apply("RELU", {wider.row(width + 1)});
  EXPECT_THAT([&] { compared(wider.plain("a"), chain(weights(), weights(), "b")); },
              failsWith("input 'bt0' is 1x8, and the reference has no input of that shape"));
}

} // namespace
} // namespace quantlens::analysis
