#include "core/exec/simd/Simd.h"
#include "core/tuning/Equalisation.h"
#include "core/tuning/Filter.h"
#include "core/tuning/LeastSquares.h"
#include "core/tuning/RangeSearch.h"
#include "core/tuning/Regions.h"
#include "core/tuning/Sweep.h"
#include "core/tuning/Trials.h"
#include "tests/exec/Programs.h"

#include <gmock/gmock.h>

namespace quantlens::tuning {
namespace {
using namespace ::testing;
using exec::integerList;
using exec::Options;
using exec::randomFloats;

constexpr int64_t side = 6;
constexpr int64_t width = 8;

/// Builds image models whose channels differ widely in size.
struct ImageModel : exec::ProgramBuilder {
  explicit ImageModel(unsigned seed) : random(seed), image(input()) {
    for (Sample &sample : samples)
      sample.inputs = {randomFloats(random, {1, side, side, width})};
  }

  static Options window(const char *activation, int64_t stride = 1) {
    return {{"stride_h", stride},
            {"stride_w", stride},
            {"filter_height", int64_t{2}},
            {"filter_width", int64_t{2}},
            {"fused_activation_function", activation}};
  }

  TensorId uneven(exec::ShapeRef shape, size_t axis) {
    Tensor values = randomFloats(random, shape, 0.4);
    const exec::AxisSplit split(shape, axis);
    for (int64_t index = 0; index < values.count(); ++index)
      values.writable()[index] /= 1 + 3 * (index / split.inner % split.size);
    return constant(values);
  }

  TensorId convolve(TensorId from, const char *activation, int64_t depth = width,
                    int64_t taps = 3) {
    return op("CONV_2D", {from, uneven({width, taps, taps, depth}, 0), uneven({width}, 0)},
              window(activation));
  }

  /// Keeps the shape.
  TensorId anyBlock(TensorId from) {
    switch (random() % 12) {
    case 0: return op("ADD", {from, convolve(from, "NONE")}, window("RELU"));
    case 1:
      return op("DEPTHWISE_CONV_2D", {from, uneven({1, 3, 3, width}, 3), uneven({width}, 0)},
                window("RELU6"));
    case 2:
      return convolve(op("CONCATENATION", {from, convolve(from, "RELU")}, {{"axis", int64_t{3}}}),
                      "NONE", 2 * width);
    case 3: {
      const TensorId mean =
          op("MEAN", {from, constant(integerList({1, 2}))}, {{"keep_dims", int64_t{1}}});
      return op("MUL", {from, op("LOGISTIC", {convolve(mean, "NONE", width, 1)})});
    }
    case 4: return op("MAX_POOL_2D", {from}, window("NONE"));
    case 5: return convolve(op("HARD_SWISH", {from}), "RELU");
    case 6: {
      const Tensor paddings = exec::tensorOf({4, 2}, {0, 0, 0, 0, 0, 0, 1, 2}, ElementType::Int32);
      return convolve(op("PAD", {from, constant(paddings)}), "RELU", width + 3);
    }
    case 7: return op("SUB", {op("MUL", {uneven({width}, 0), from}), uneven({width}, 0)});
    case 8:
      return op("SUB", {from, op("MEAN", {from, constant(integerList({-1}))},
                                 {{"keep_dims", int64_t{1}}})});
    case 10:
      return op("BATCH_MATMUL", {op("BATCH_MATMUL", {from, from}, {{"adj_y", int64_t{1}}}),
                                 convolve(from, "NONE")});
    case 9: return convolve(from, "RELU", width / 2);
    default:
      return op("TRANSPOSE_CONV",
                {constant(integerList({1, side, side, width})), uneven({width, 2, 2, width}, 0),
                 from, uneven({width}, 0)},
                window("NONE"));
    }
  }

  TensorId classify(TensorId from) {
    const TensorId row = op("RESHAPE", {from, constant(integerList({1, -1}))});
    return op("FULLY_CONNECTED", {row, constant(randomFloats(random, {5, side * side * width})),
                                  constant(randomFloats(random, {5}))});
  }

  /// As calibration leaves it, but with the range of `tooWide` stretched.
  Network calibrated(TensorId tooWide = exec::noTensor) const {
    CalibratedProgram result{program};
    for (const exec::Op &op : program.functions.front().ops)
      result.layers.push_back(
          {.facts = &*std::ranges::find(ir::opTable(), op.name, &ir::OpFacts::builtin),
           .hasInt16 = true});
    std::map<TensorId, quant::Range> ranges;
    const exec::Plan plan(program);
    for (const Sample &sample : samples) {
      exec::Interpreter(plan).run(sample.inputs, [&](TensorId id, const Tensor &tensor) {
        const exec::simd::Extent extent = exec::simd::extentOf(tensor.values());
        const double stretch = id == tooWide ? 30 : 1;
        ranges[id] = {std::min(ranges[id].min, stretch * extent.min),
                      std::max(ranges[id].max, stretch * extent.max)};
      });
    }
    for (const auto &[tensor, range] : ranges)
      result.ranges.push_back({tensor, range});
    return {std::move(result), samples.front().inputs};
  }

  std::mt19937 random;
  TensorId image;
  std::vector<Sample> samples{24};
};

Tensor outputOf(exec::Program program, const Sample &sample) {
  return exec::Interpreter(exec::Plan(std::move(program))).run(sample.inputs).front();
}

double sqnrDbBetween(const exec::Program &wanted, const exec::Program &given,
                     const Sample &sample) {
  const Outputs::Reading reference{outputOf(wanted, sample)};
  return sqnrDbOf(energiesOf(reference)[0], energiesOf(reference, {outputOf(given, sample)})[0]);
}

/// Of rounding every activation, against the output's power.
double activationErrorOf(const Candidate &candidate, llvm::ArrayRef<Sample> samples) {
  Change all;
  for (size_t group = 0; group < candidate.network->groups.size(); ++group)
    all.add(roundingOf(candidate, group));
  return Trials(candidate, samples, Trials::Balance::Signal, {})
      .measureWithin(workPerSecond, all, "")[0];
}

Candidate equalised(const Network &network, const ImageModel &model) {
  return Equalisation(network, {model.samples}, {}).appliedTo(Candidate(network), 1);
}

Matrix correlatedRows(std::mt19937 &random, int64_t rows, int64_t columns) {
  Matrix inputs(rows, columns);
  std::normal_distribution<float> normal;
  for (int64_t row = 0; row < rows; ++row) {
    float value = normal(random);
    for (int64_t column = 0; column < columns; ++column)
      inputs[row][column] = value = 0.95F * value + 0.3F * normal(random);
  }
  return inputs;
}

Matrix noise(std::mt19937 &random, int64_t rows, int64_t columns) {
  Matrix result(rows, columns);
  std::ranges::copy(randomFloats(random, {rows, columns}).values(), result[0]);
  return result;
}

double squaredNorm(const Matrix &matrix) {
  return std::inner_product(matrix.values.begin(), matrix.values.end(), matrix.values.begin(), 0.0);
}

TEST(Equalising, NeverChangesWhatTheFloatModelComputes) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    ImageModel model(seed);
    TensorId last = model.convolve(model.image, "RELU");
    for (int block = 0; block < 5; ++block)
      last = model.anyBlock(last);
    model.classify(model.convolve(last, "RELU"));
    const Network network = model.calibrated();
    const Candidate candidate = equalised(network, model);
    EXPECT_THAT(candidate.equalised, Not(IsEmpty())) << seed;
    EXPECT_GT(sqnrDbBetween(model.program, candidate.exactProgram(), model.samples[0]), 90) << seed;
  }
}

TEST(Equalising, ReachesThroughAResidualPath) {
  ImageModel model(1);
  const TensorId first = model.convolve(model.image, "RELU");
  model.classify(model.op("ADD", {first, model.convolve(first, "NONE")}));
  const Network network = model.calibrated();
  EXPECT_LT(activationErrorOf(equalised(network, model), model.samples),
            activationErrorOf(Candidate(network), model.samples) / 2);
}

TEST(Filters, TheirTapsGiveTheOpsResult) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    ImageModel model(seed);
    const int64_t taps = 1 + model.random() % 3;
    const int64_t stride = 1 + model.random() % 2;
    Options options = ImageModel::window("NONE", stride);
    if (seed % 3 == 2) {
      model.op("TRANSPOSE_CONV",
               {model.constant(integerList({1, 1.0 * side * stride, 1.0 * side * stride, 3})),
                model.uneven({3, taps, 2, width}, 0), model.image},
               options);
    } else {
      options.add("padding", seed % 2 ? "SAME" : "VALID");
      options.add("dilation_w_factor", int64_t{2});
      const bool isDepthwise = seed % 3 == 1;
      model.op(isDepthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D",
               {model.image, isDepthwise ? model.uneven({1, taps, 2, 2 * width}, 3)
                                         : model.uneven({4, taps, 2, width / 2}, 0)},
               options);
    }
    const Network network = model.calibrated();
    const Filter filter = *Filter::of(network, 0);
    const Tensor result = outputOf(model.program, model.samples[0]);
    const float *weights = network.program.tensors[filter.weights].value.data();
    std::vector<const float *> starts(filter.taps);
    for (int64_t index = 0; index < result.count(); ++index) {
      const int64_t channel = index % filter.outputs;
      filter.findTaps(model.samples[0].inputs[0], result, index / filter.outputs, starts.data());
      float sum = 0;
      for (const auto [tap, start] : llvm::enumerate(starts))
        for (int64_t inGroup = 0; start && inGroup < filter.depth; ++inGroup)
          sum += start[channel / filter.outputsPerGroup() * filter.depth + inGroup] *
                 weights[filter.indexOf(channel, tap, inGroup)];
      ASSERT_NEAR(sum, result.data()[index], 1e-5) << seed;
    }
  }
}

TEST(Weights, CompensatingBeatsNearestRoundingOnOtherInputs) {
  std::mt19937 random(1);
  const Matrix inputs = correlatedRows(random, 2000, 70);
  const Matrix weights = noise(random, 70, 6);
  const std::vector<float> steps(6, 0.01F);
  const std::vector<int64_t> anchors(6, -1);
  Matrix error = roundCompensating(weights, crossProduct(inputs, inputs, 0, inputs.rows),
                                   inputs.rows, {steps, 127, anchors});
  error.add(weights, -1);
  Matrix nearestError = weights;
  for (float &value : nearestError.values)
    value -= std::round(value / 0.01F) * 0.01F;
  const Matrix others = correlatedRows(random, 500, 70);
  EXPECT_LT(squaredNorm(product(others, error)), squaredNorm(product(others, nearestError)) / 3);
}

TEST(Weights, ARefitFindsWhatBothHalvesShareAndNothingElse) {
  std::mt19937 random(2);
  const Matrix inputs = noise(random, 400, 40);
  const auto fit = [&](const Matrix &targets) {
    const auto half = [&](int64_t begin) {
      return Moments{crossProduct(inputs, inputs, begin, begin + 200),
                     crossProduct(inputs, targets, begin, begin + 200), 200};
    };
    return solveCrossValidated(half(0), half(200));
  };
  const Matrix truth = noise(random, 40, 8);
  Matrix missed = fit(product(inputs, truth));
  missed.add(truth, -1);
  EXPECT_LT(squaredNorm(missed), squaredNorm(truth) / 100);
  const Matrix unrelated = noise(random, 400, 8);
  EXPECT_LT(squaredNorm(product(inputs, fit(unrelated))), squaredNorm(unrelated) / 100);
}

TEST(Weights, ThePipelineStoresFittedOnesUnchanged) {
  for (const bool perAxis : {true, false}) {
    ImageModel model(3);
    model.classify(model.anyBlock(model.convolve(model.image, "RELU")));
    Network network = model.calibrated();
    for (Layer &layer : network.layers)
      layer.perAxis = perAxis;
    const Candidate fitted = sweep(Candidate(network), model.samples,
                                   {.roundsWeights = true, .refitsWeights = true}, "", {});
    ASSERT_GE(fitted.fitted.size(), 4U);
    const exec::Program stored = fitted.roundedProgram();
    for (const auto &[constant, values] : fitted.fitted)
      EXPECT_THAT(exec::valuesOf(stored.tensors[constant].value),
                  Pointwise(DoubleNear(1e-6), exec::valuesOf(values)));
  }
}

TEST(Ranges, OutliersAreClippedOnlyWhereTheOutputIgnoresThem) {
  for (const bool matters : {false, true}) {
    ImageModel model(4);
    for (Sample &sample : model.samples)
      sample.inputs[0].writable()[0] = 100;
    Tensor weights = randomFloats(model.random, {5, side * side * width});
    for (int64_t row = 0; row < 5; ++row)
      weights.writable()[row * weights.dim(1)] = matters ? 1 : 0;
    model.op("FULLY_CONNECTED", {model.image, model.constant(weights)});
    const Network network = model.calibrated();
    const Candidate searched = searchRanges(Candidate(network), {model.samples}, {}).back();
    EXPECT_THAT(searched.gridOf(model.image)->high,
                matters ? Matcher<float>(Gt(99)) : Matcher<float>(AllOf(Gt(0.7), Lt(3))));
  }
}

TEST(Ranges, PixelsGetStepsThatSuitThem) {
  const auto gainFor = [](int brightest, float scale, float offset) {
    ImageModel model(6);
    for (Sample &sample : model.samples)
      for (int64_t index = 0; index < sample.inputs[0].count(); ++index)
        sample.inputs[0].writable()[index] = model.random() % (brightest + 1) * scale + offset;
    model.classify(model.convolve(model.image, "NONE"));
    const Network network = model.calibrated();
    const auto errorOf = [&](const Candidate &candidate) {
      const Tensor &pixels = model.samples.back().inputs[0];
      Tensor rounded = copyOf(pixels);
      candidate.gridOf(model.image)->apply(pixels, rounded);
      return energiesOf({pixels}, {rounded})[0];
    };
    return errorOf(Candidate(network)) /
           errorOf(withAlignedInputs(Candidate(network), model.samples));
  };
  EXPECT_GT(gainFor(240, 1 / 255.0F, 0), 1000);
  EXPECT_GT(gainFor(16, 1 / 16.0F, 0), 1000);
  EXPECT_GT(gainFor(255, 2 / 255.0F, -1), 2);
}

TEST(Regions, ADamagedRangeIsFoundWithLessWorkThanARunForEachRounding) {
  ImageModel model(5);
  TensorId last = model.image;
  TensorId damaged = exec::noTensor;
  for (int block = 0; block < 150; ++block) {
    last = model.op("ADD", {model.image, model.convolve(last, "RELU", width, 1)});
    damaged = block == 148 ? last : damaged;
  }
  model.classify(last);
  model.samples.resize(2);
  const Network network = model.calibrated(damaged);
  ErrorMap errors(Candidate(network), model.samples, 16 * network.work() / workPerSecond, {});
  const Region region = errors.separateRegions().front();
  EXPECT_THAT(region.ops, ElementsAre(297, 298));
  EXPECT_GT(region.gain, 0.5);
}

TEST(Regions, TheOpsAroundARangeThatIsTooWideComeFirst) {
  ImageModel model(5);
  const TensorId damaged = model.convolve(model.convolve(model.image, "RELU"), "RELU");
  model.classify(model.convolve(model.convolve(damaged, "RELU"), "RELU"));
  const Network network = model.calibrated(damaged);
  ErrorMap errors(Candidate(network), model.samples, 1, {});
  EXPECT_LT(errors.regionOf(1).gain, 0.1) << "a lone float op is rounded again at its borders";
  const Region region = errors.separateRegions().front();
  EXPECT_THAT(region.ops, ElementsAre(1, 2));
  EXPECT_GT(region.gain, 0.9);
  const Region first = errors.wideningOrder({}).front();
  EXPECT_THAT(first.ops, ElementsAre(1, 2));
  EXPECT_EQ(first.precision, Precision::Int16);
}

} // namespace
} // namespace quantlens::tuning
