#include "core/exec/Quantization.h"
#include "core/exec/simd/Simd.h"
#include "tests/exec/Programs.h"
#include "tests/exec/Targets.h"
#include "tests/testing/Testing.h"

#include <cmath>
#include <numbers>

namespace quantlens::exec {
namespace {
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::Pointwise;

INSTANTIATE_TEST_SUITE_P(On, Kernels, ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto &info) { return hwy::TargetName(info.param); });

TEST_P(Kernels, TranscendentalsMatchTheStandardLibrary) {
  const std::vector<std::pair<std::string, double (*)(double)>> functions = {
      {"EXP", [](double x) { return std::exp(x); }},
      {"TANH", [](double x) { return std::tanh(x); }},
      {"LOGISTIC", [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"ELU", [](double x) { return x < 0 ? std::expm1(x) : x; }},
      {"GELU", [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }}};
  for (const auto &[name, exact] : functions) {
    for (const double reach : {1e-6, 1.0, 10.0, 80.0}) {
      const Tensor x = randomFloats(random, {303}, reach);
      const std::vector<double> results = valuesOf(runOp(name, {x}));
      for (const auto [given, result] : llvm::zip_equal(x.values(), results)) {
        const double size = std::abs(name == "GELU" ? given : exact(given));
        ASSERT_NEAR(result, exact(given), 2e-6 * size) << name << " of " << given;
      }
    }
    EXPECT_TRUE(std::isnan(valuesOf(runOp(name, {tensorOf({1}, {NAN})}))[0])) << name;
  }
}

TEST_P(Kernels, InfinitiesGiveTheLimits) {
  const Tensor x = tensorOf({2}, {-INFINITY, INFINITY});
  EXPECT_THAT(valuesOf(runOp("LOGISTIC", {x})), ElementsAre(0, 1));
  EXPECT_THAT(valuesOf(runOp("TANH", {x})), ElementsAre(-1, 1));
  EXPECT_THAT(valuesOf(runOp("EXP", {x})), ElementsAre(0, INFINITY));
  EXPECT_THAT(valuesOf(runOp("SOFTMAX", {tensorOf({3}, {7, -INFINITY, 7})}, {{"beta", 1.0}})),
              ElementsAre(0.5, 0, 0.5));
}

TEST_P(Kernels, TheExtentSeesEveryPosition) {
  for (size_t at = 0; at < 150; ++at) {
    std::vector<float> values(150);
    values[at] = 2;
    values[(at + 1) % 150] = -3;
    const simd::Extent extent = simd::extentOf(values);
    ASSERT_EQ(std::tuple(extent.min, extent.max, extent.hasNaN), std::tuple(-3, 2, false));
    values[at] = NAN;
    ASSERT_TRUE(simd::extentOf(values).hasNaN);
  }
}

TEST_P(Kernels, SoftmaxMatchesItsDefinitionForAnyRows) {
  for (int64_t length = 1; length < 70; ++length) {
    const double beta = length % 3 == 0 ? -2 : 0.5;
    const Tensor x = randomFloats(random, {between(1, 40), length}, 30);
    const std::vector<double> results = valuesOf(runOp("SOFTMAX", {x}, {{"beta", beta}}));
    for (int64_t first = 0; first < x.count(); first += length) {
      double sum = 0;
      for (const float value : x.values().subspan(first, length))
        sum += std::exp(beta * value);
      for (int64_t at = first; at < first + length; ++at)
        ASSERT_NEAR(results[at], std::exp(beta * x.data()[at]) / sum, 2e-6) << length;
    }
  }
}

TEST_P(Kernels, FlooringSkipsZerosAndKeepsTheOrder) {
  for (size_t count = 0; count < 70; ++count) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(between(-2, 2)) * 0.3F; });
    std::vector<int32_t> wanted;
    for (const float value : values)
      if (value != 0)
        wanted.push_back(static_cast<int32_t>(std::floor(value * 8)));
    std::vector<int32_t> floors(count);
    floors.resize(simd::floorNonZeros(values, 8, floors.data()));
    ASSERT_EQ(floors, wanted);
  }
}

/// A SAME convolution of one square image with a square filter, by its definition.
struct PlainConvolution {
  int64_t size, taps, stride, dilation, groups, depth, unitsPerGroup;

  std::vector<double> of(const Tensor &image, const Tensor &filter, const Tensor &bias) const {
    const int64_t outputs = (size + stride - 1) / stride;
    const int64_t pad =
        std::max<int64_t>(0, (outputs - 1) * stride + (taps - 1) * dilation + 1 - size) / 2;
    std::vector<double> results;
    for (int64_t pixel = 0; pixel < outputs * outputs; ++pixel) {
      for (int64_t unit = 0; unit < groups * unitsPerGroup; ++unit) {
        double sum = bias.data()[unit];
        for (int64_t tap = 0; tap < taps * taps; ++tap) {
          const int64_t y = pixel / outputs * stride + tap / taps * dilation - pad;
          const int64_t x = pixel % outputs * stride + tap % taps * dilation - pad;
          for (int64_t c = 0; c < depth && std::min(y, x) >= 0 && std::max(y, x) < size; ++c)
            sum += image.data()[((y * size + x) * groups + unit / unitsPerGroup) * depth + c] *
                   filter.data()[(unit * taps * taps + tap) * depth + c];
        }
        results.push_back(std::clamp(sum, 0.0, 6.0));
      }
    }
    return results;
  }
};

TEST_P(Kernels, ConvolutionsMatchTheirDefinition) {
  for (int trial = 0; trial < 40; ++trial) {
    const bool isDepthwise = trial % 2 == 0;
    const PlainConvolution plain{between(1, 11),
                                 between(1, 4),
                                 between(1, 2),
                                 between(1, 2),
                                 between(1, isDepthwise ? 70 : 2),
                                 isDepthwise ? 1 : between(1, 19),
                                 between(1, isDepthwise ? 2 : 19)};
    const int64_t units = plain.groups * plain.unitsPerGroup;
    const Tensor image =
        randomFloats(random, {1, plain.size, plain.size, plain.groups * plain.depth});
    const Tensor filter = randomFloats(random, {units, plain.taps, plain.taps, plain.depth});
    const Tensor bias = randomFloats(random, {units});
    const Options options{{"stride_h", plain.stride},
                          {"stride_w", plain.stride},
                          {"dilation_h_factor", plain.dilation},
                          {"dilation_w_factor", plain.dilation},
                          {"fused_activation_function", "RELU6"}};
    const Tensor result =
        isDepthwise
            ? runOp("DEPTHWISE_CONV_2D",
                    {image, runOp("TRANSPOSE", {filter, integerList({3, 1, 2, 0})}), bias}, options)
            : runOp("CONV_2D", {image, filter, bias}, options);
    ASSERT_THAT(valuesOf(result), Pointwise(DoubleNear(1e-4), plain.of(image, filter, bias)))
        << "trial " << trial;
  }
}

TEST_P(Kernels, FullyConnectedIsAProductWithTheTransposedWeights) {
  for (const int64_t rows : {1, 2, 9}) {
    const Tensor x = randomFloats(random, {rows, between(1, 70)});
    const Tensor weights = randomFloats(random, {between(1, 70), x.dim(1)});
    EXPECT_THAT(
        valuesOf(runOp("FULLY_CONNECTED", {x, weights})),
        Pointwise(DoubleNear(1e-4), valuesOf(runOp("BATCH_MATMUL", {x, weights}, {{"adj_y", 1}}))));
  }
}

TEST_P(Kernels, BroadcastingAndReducingFollowTheIndices) {
  for (int trial = 0; trial < 20; ++trial) {
    const int64_t rows = between(1, 5);
    const int64_t columns = between(1, 70);
    const Tensor column = randomFloats(random, {rows, 1});
    const Tensor row = randomFloats(random, {columns});
    std::vector<double> differences, rowSums(rows), columnMeans(columns);
    for (int64_t at = 0; at < rows * columns; ++at) {
      differences.push_back(column.data()[at / columns] - row.data()[at % columns]);
      rowSums[at / columns] += differences.back();
      columnMeans[at % columns] += differences.back() / static_cast<double>(rows);
    }
    const Tensor grid = runOp("SUB", {column, row});
    ASSERT_EQ(valuesOf(grid), differences);
    ASSERT_THAT(valuesOf(runOp("SUM", {grid, integerList({-1})})),
                Pointwise(DoubleNear(1e-4), rowSums));
    ASSERT_THAT(valuesOf(runOp("MEAN", {grid, integerList({0})})),
                Pointwise(DoubleNear(1e-4), columnMeans));
  }
}

TEST(KernelValues, IntegerDivisionFloorsAndNeverTraps) {
  const Tensor left = integerList({7, -7, 7, INT32_MIN});
  const Tensor right = integerList({2, 2, -2, -1});
  EXPECT_THAT(valuesOf(runOp("FLOOR_DIV", {left, right})), ElementsAre(3, -4, -4, INT32_MIN));
  EXPECT_THAT(valuesOf(runOp("FLOOR_MOD", {left, right})), ElementsAre(1, 1, -1, 0));
  EXPECT_THAT([&] { runOp("DIV", {left, integerList({0})}); }, failsWith("by zero"));
}

TEST(KernelValues, StridedSliceReadsAsPython) {
  const Tensor x = tensorOf({2, 3}, {0, 1, 2, 3, 4, 5});
  // x[-1, None, ::-2]
  const Tensor result =
      runOp("STRIDED_SLICE",
            {x, integerList({-1, 0, 0}), integerList({0, 0, 0}), integerList({1, 1, -2})},
            {{"shrink_axis_mask", 1}, {"new_axis_mask", 2}, {"begin_mask", 4}, {"end_mask", 4}});
  EXPECT_THAT(result.shape().vec(), ElementsAre(1, 2));
  EXPECT_THAT(valuesOf(result), ElementsAre(5, 3));
}

TEST(KernelValues, ATransposedConvolutionDropsTapsThatMissItsOutput) {
  ProgramBuilder builder;
  builder.op("TRANSPOSE_CONV",
             {builder.constant(integerList({1, 1, 1, 1})),
              builder.constant(tensorOf({1, 1, 5, 1}, {1, 2, 3, 4, 5})), builder.input()},
             {{"stride_h", 1}, {"stride_w", 1}});
  EXPECT_THAT(valuesOf(builder.run({tensorOf({1, 1, 1, 1}, {10})})), ElementsAre(30));
}

TEST(KernelValues, FaultsNameTheOpAndTheCause) {
  const Tensor x = Tensor::zeros(ElementType::Float32, {2, 3});
  const auto running = [&](const std::string &op, const Tensor &operand) {
    return [=] { runOp(op, {x, operand}); };
  };
  EXPECT_THAT(running("GATHER", integerList({2})),
              failsWith("GATHER 't2': index 2 lies outside an axis of size 2"));
  EXPECT_THAT(running("ADD", tensorOf({2}, {0, 0})),
              failsWith("shapes 2x3 and 2 cannot be broadcast"));
  EXPECT_THAT(running("RESHAPE", integerList({-1, 4})), failsWith("2x3 cannot take the shape ?x4"));
  EXPECT_THAT(running("TRANSPOSE", integerList({0, 0})), failsWith("each of 2 axes once"));
  EXPECT_THAT(running("SUM", integerList({2})), failsWith("axis 2 does not exist"));
  EXPECT_THAT(running("TILE", integerList({1e9, 1e9})), failsWith("would be too large"));
}

/// Makes ops whose types fit their kernel's signature, while all else is left to chance.
class BrokenOps {
public:
  Program make(const Kernel &kernel) {
    ProgramBuilder builder;
    common_ = oneOf({ElementType::Float32, ElementType::Int32, ElementType::Int64});
    stored_ = oneOf({ElementType::Int8, ElementType::UInt8, ElementType::Int16});
    anything_ = oneOf({common_, stored_});
    shape_ = shape();
    const auto [operands, results] = llvm::StringRef(kernel.signature).split("->");
    Op op{std::string(kernel.op)};
    for (const ElementType type : typesFor(operands))
      op.inputs.push_back(
          builder.add({"", type, paramsFor(type), tensor(type), /*isVariable=*/true}));
    for (const ElementType type : typesFor(results))
      op.outputs.push_back(builder.add({.type = type, .params = paramsFor(type)}));
    for (const char *name : {"axis",
                             "batch_dim",
                             "batch_dims",
                             "seq_dim",
                             "block_size",
                             "stride_d",
                             "stride_h",
                             "stride_w",
                             "dilation_h_factor",
                             "filter_height",
                             "filter_width",
                             "begin_mask",
                             "end_mask",
                             "ellipsis_mask",
                             "new_axis_mask",
                             "shrink_axis_mask",
                             "offset",
                             "adj_x",
                             "adj_y",
                             "keep_dims",
                             "keep_num_dims",
                             "radius",
                             "rank",
                             "time_major",
                             "half_pixel_centers"})
      op.options.add(name, static_cast<int64_t>(numberOrExtreme()));
    op.options.add("padding", oneOf({"SAME", "VALID"}));
    builder.function().ops.push_back(std::move(op));
    return builder.program;
  }

private:
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  double number() { return oneOf<double>({-2, -1, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 9}); }

  /// Only for 64 bits: the extremes of 32 are valid sizes, which would fill the memory.
  double numberOrExtreme() { return random_() % 20 == 0 ? oneOf({-0x1p63, 0x1p62}) : number(); }

  Shape shape() {
    Shape sizes(oneOf({0, 1, 1, 2, 2, 3, 4, 4, 5}));
    for (int64_t &size : sizes)
      size = oneOf({0, 1, 1, 1, 2, 2, 2, 2, 3, 4});
    return sizes;
  }

  std::optional<quant::Params> paramsFor(ElementType type) {
    if (!isStored(type) || random_() % 10 == 0)
      return std::nullopt;
    quant::Params params{quant::Storage::of(bitWidthOf(type), isSignedInteger(type))};
    params.scales.resize(oneOf({1, 1, 1, 1, 1, 1, 1, 2, 3}));
    for (double &scale : params.scales)
      scale = oneOf<double>(
          {0.02, 0.02, 1.0 / 256, 1.0 / 256, 1, 3, 0, -1, 1e-30, 1e30, NAN, INFINITY});
    params.zeroPoints.resize(oneOf<size_t>({params.scales.size(), params.scales.size(), 0, 1}),
                             oneOf<int64_t>({0, 0, 0, 3, -128, 255, INT32_MIN, INT64_MAX}));
    if (params.scales.size() > 1)
      params.axis = static_cast<int32_t>(number());
    return params;
  }

  /// Often of a shape that could go with the other operands'.
  Tensor tensor(ElementType type) {
    const int64_t rank = std::ssize(shape_);
    const Shape sizes = isFloat(type) || isStored(type)
                            ? oneOf<Shape>({shape_, shape_, shape()})
                            : oneOf<Shape>({shape_, shape(), {}, {2}, {rank}, {rank, 2}});
    std::vector<double> values(elementCount(sizes));
    std::ranges::generate(
        values, [&] { return type == ElementType::Int64 ? numberOrExtreme() : number(); });
    return tensorOf(sizes, values, type);
  }

  std::vector<ElementType> typesFor(llvm::StringRef pattern) {
    llvm::SmallVector<llvm::StringRef> ports;
    pattern.split(ports, ' ', -1, /*KeepEmpty=*/false);
    std::vector<ElementType> types;
    for (const llvm::StringRef port : ports) {
      if (port.ends_with("?") && &port == &ports.back() && random_() % 2 == 0)
        break;
      types.insert(types.end(), port.ends_with("*") ? random_() % 3 : 1, typeFor(port.front()));
    }
    return types;
  }

  ElementType typeFor(char letter) {
    switch (letter) {
    case 'f': return ElementType::Float32;
    case 'b': return ElementType::Bool;
    case 'r': return ElementType::Resource;
    case 'P':
    case 'I': return ElementType::Int32;
    case 'i': return oneOf({ElementType::Int32, ElementType::Int64});
    case 'A':
    case 'a': return stored_;
    case 'C':
    case 'c':
    case 'W':
    case 'w': return ElementType::Int8;
    case 'U':
    case 'u': return ElementType::UInt8;
    case 'S':
    case 's': return ElementType::Int16;
    case 'Q':
    case 'q': return anything_;
    default: return common_;
    }
  }

  std::mt19937 random_{1};
  ElementType common_{};
  ElementType stored_{};
  ElementType anything_{};
  Shape shape_;
};

TEST(KernelValues, ABrokenOpGivesAnErrorOrAllItsResults) {
  BrokenOps ops;
  for (const Kernel &kernel : allKernels()) {
    for (int trial = 0; trial < 150; ++trial) {
      try {
        const Plan plan(ops.make(kernel));
        Interpreter(plan).run({}, [&](TensorId id, const Tensor &result) {
          ASSERT_TRUE(result && result.type() == plan.program().tensors[id].type) << kernel.op;
        });
      } catch (const Error &error) {
        ASSERT_THAT(error.what(), AllOf(::testing::StartsWith(std::string(kernel.op)),
                                        Not(::testing::HasSubstr("cannot be executed"))));
      }
    }
  }
}

} // namespace
} // namespace quantlens::exec
