#include "core/exec/ConstantData.h"
#include "core/exec/SampleRunner.h"
#include "core/formats/samples/NpyHeader.h"
#include "tests/exec/Programs.h"
#include "tests/testing/Testing.h"

#include <set>

namespace quantlens::exec {
namespace {
using ::testing::ElementsAre;
using testing::failsWith;

TensorInfo int8With(std::vector<double> scales, std::vector<int64_t> zeroPoints,
                    std::optional<int32_t> axis = {}) {
  return {.type = ElementType::Int8,
          .params = quant::Params{{}, std::move(scales), std::move(zeroPoints), axis}};
}

TEST(Plan, RefusesWhatCannotBeExecuted) {
  const auto planning = [](const std::string &op, const TensorInfo &second, bool isCustom = false) {
    return [=] {
      ProgramBuilder builder;
      builder.op(op, {builder.input(), builder.input(second)});
      builder.function().ops[0].isCustom = isCustom;
      const Plan plan(builder.program);
    };
  };
  EXPECT_THAT(planning("ADD", {}, true),
              failsWith("ADD 't2' cannot be executed: it is a custom op"));
  EXPECT_THAT(planning("SKIP_GRAM", {}), failsWith("there is no kernel for this op"));
  EXPECT_THAT(planning("ATAN2", int8With({1}, {0})),
              failsWith("operand 't1' is quantized int8, but its kernel needs float32"));
  EXPECT_THAT(planning("ADD_N", {.type = ElementType::Int32}),
              failsWith("must be float32 like the first"));
  EXPECT_THAT(planning("GATHER", {}), failsWith("is float32, but its kernel needs integers"));
  EXPECT_THAT(planning("RELU", {}), failsWith("it has 2 operands, but takes at most 1"));
  EXPECT_THAT(planning("SLICE", {.type = ElementType::Int32}), failsWith("operand 2 is missing"));
}

TEST(Plan, ComputesConstantsOnce) {
  ProgramBuilder builder;
  const TensorId widened =
      builder.op("DEQUANTIZE", {builder.constant(tensorOf({2}, {1.5, -2}, ElementType::Float16))});
  const TensorId sum = builder.op("ADD", {builder.input(), widened});
  const Plan plan(builder.program);
  EXPECT_TRUE(plan.isConstant(widened));
  EXPECT_FALSE(plan.isConstant(sum));
  EXPECT_THAT(valuesOf(Interpreter(plan).run({tensorOf({}, {1})})[0]), ElementsAre(2.5, -1));
}

TEST(Interpreter, AChainOfOpsTakesTwoBuffers) {
  ProgramBuilder builder;
  TensorId last = builder.input();
  for (int op = 0; op < 20; ++op)
    last = builder.op("NEG", {last});
  const Tensor x = tensorOf({1}, {3});
  std::set<const float *> buffers;
  Interpreter(Plan(builder.program)).run({x}, [&](TensorId, const Tensor &tensor) {
    buffers.insert(tensor.data());
  });
  buffers.erase(x.data());
  EXPECT_EQ(buffers.size(), 2U);
}

TEST(Interpreter, ShapesMayChangeFromRunToRun) {
  ProgramBuilder builder;
  builder.op("FULLY_CONNECTED", {builder.input(), builder.constant(tensorOf({1, 1}, {2}))});
  const Plan plan(builder.program);
  Interpreter interpreter(plan);
  for (int64_t rows = 0; rows < 40; ++rows)
    ASSERT_EQ(valuesOf(interpreter.run({tensorOf({rows, 1}, std::vector(rows, 3.0))})[0]),
              std::vector(rows, 6.0));
}

TEST(Interpreter, AQuantizeDequantizePairRoundsAwayFromZeroAndClips) {
  const auto roundTrip = [](const TensorInfo &stored, const Tensor &x) {
    ProgramBuilder builder;
    builder.op("DEQUANTIZE", {builder.op("QUANTIZE", {builder.input()}, {}, stored)});
    return valuesOf(builder.run({x}));
  };
  const Tensor x = tensorOf({2, 2}, {0.25, -1.25, 500, -500});
  EXPECT_THAT(roundTrip(int8With({0.5}, {27}), x), ElementsAre(0.5, -1.5, 50, -77.5));
  EXPECT_THAT(roundTrip(int8With({1, 0.25}, {0, 0}, 1), x), ElementsAre(0, -1.25, 127, -32));
  EXPECT_THAT([&] { roundTrip(int8With({1, 1, 1}, {0}, 1), x); },
              failsWith("3 scales for 2 channels"));
}

/// while (x < 100) x *= factor
Program growingLoop(double factor) {
  ProgramBuilder builder;
  builder.op("WHILE", {builder.input()});
  builder.function().ops[0].callees = {{"cond_subgraph_index", 1}, {"body_subgraph_index", 2}};
  builder.program.functions.emplace_back();
  builder.op("LESS", {builder.input(), builder.constant(tensorOf({}, {100}))}, {},
             {.type = ElementType::Bool});
  builder.program.functions.emplace_back();
  builder.op("MUL", {builder.input(), builder.constant(tensorOf({}, {factor}))});
  return builder.program;
}

TEST(Interpreter, ALoopRunsUntilItsConditionFails) {
  EXPECT_THAT(valuesOf(Interpreter(Plan(growingLoop(2))).run({tensorOf({}, {3})})[0]),
              ElementsAre(192));
}

TEST(Interpreter, AnEndlessLoopCanBeCancelled) {
  std::stop_source stop;
  int tensorsSeen = 0;
  const auto stopSoon = [&](TensorId, const Tensor &) {
    if (++tensorsSeen == 50)
      stop.request_stop();
  };
  EXPECT_THROW(
      Interpreter(Plan(growingLoop(1)), {stop.get_token(), {}}).run({tensorOf({}, {3})}, stopSoon),
      Cancelled);
  EXPECT_EQ(tensorsSeen, 50);
}

TEST(Constants, AreUnpackedExpandedAndChecked) {
  const auto bytes = [](const std::vector<uint8_t> &values) { return Bytes::copyOf(values); };
  EXPECT_THAT(valuesOf(decodeConstant(ElementType::Int4, {3}, bytes({0x7F, 0x08}))),
              ElementsAre(-1, 7, -8));
  EXPECT_THAT([&] { decodeConstant(ElementType::Float32, {2}, bytes({1, 2, 3})); },
              failsWith("it has 3 bytes, but float32 values of shape 2 take 8"));

  // Blocks of 1x2, of which each row stores one.
  Sparsity sparsity{{0, 1, 2}, {1}, {{true, 2}, {false, 0, {0, 1, 2}, {1, 0}}, {true, 2}}};
  const auto expand = [&] {
    return valuesOf(decodeConstant(ElementType::Int8, {2, 4}, bytes({1, 2, 3, 4}), sparsity));
  };
  EXPECT_THAT(expand(), ElementsAre(0, 0, 1, 2, 3, 4, 0, 0));
  sparsity.levels[1].indices[0] = 2;
  EXPECT_THAT(expand, failsWith("its sparse layout does not fit"));
}

class Runner : public ::testing::Test {
protected:
  /// The output for each of the samples along the first axis.
  std::vector<std::vector<double>> run(const Tensor &all, size_t threads, const Job &job = {}) {
    const std::filesystem::path path =
        folder.write("x.npy", samples::encodeNpyHeader(all.type(), all.shape().vec()) +
                                  std::string(all.data<char>(), all.bytes().size()));
    const Plan plan(builder.program);
    const TensorInfo &input = builder.program.tensors[builder.program.functions[0].inputs[0]];
    SampleRunner runner(plan, {path, {{{"x"}, input.type, {}, input.params.has_value()}}}, threads);
    std::vector<std::vector<double>> outputs(runner.sampleCount());
    runner.run(job, "Testing", [&](SampleRunner::Turn turn) {
      outputs[turn.sample] = valuesOf(turn.interpreter.run(std::move(turn.inputs))[0]);
    });
    return outputs;
  }

  testing::ScratchFolder folder;
  ProgramBuilder builder;
};

TEST_F(Runner, ResultsDoNotDependOnTheThreadCount) {
  std::mt19937 random(1);
  const TensorId convolved = builder.op(
      "CONV_2D", {builder.input(), builder.constant(randomFloats(random, {24, 3, 3, 16}))},
      {{"stride_h", 1}, {"stride_w", 1}});
  builder.op("BATCH_MATMUL", {convolved, convolved}, {{"adj_y", 1}});
  const Tensor all = randomFloats(random, {30, 1, 12, 12, 16});
  EXPECT_EQ(run(all, 1), run(all, 5));
}

TEST_F(Runner, StateCarriesOverInTheOrderOfTheSamples) {
  const TensorId one = builder.constant(tensorOf({1, 1}, {1}));
  const TensorId state = builder.add({.value = tensorOf({1, 1}, {0}), .isVariable = true});
  builder.op("RNN", {builder.input(), one, one, builder.constant(tensorOf({1}, {0})), state});
  EXPECT_EQ(run(tensorOf({4, 1, 1}, {1, 2, 3, 4}), 4),
            (std::vector<std::vector<double>>{{1}, {3}, {6}, {10}}));
}

TEST_F(Runner, FloatSamplesAreQuantizedForAnIntegerInput) {
  builder.function().outputs = {builder.input(int8With({0.5}, {10}))};
  EXPECT_THAT(run(tensorOf({1, 2}, {1, 900}), 1)[0], ElementsAre(12, 127));
}

TEST_F(Runner, TheEarliestFailureIsReported) {
  builder.op("GATHER",
             {builder.constant(tensorOf({1}, {5})), builder.input({.type = ElementType::Int32})});
  for (int trial = 0; trial < 20; ++trial)
    ASSERT_THAT([&] { run(integerList({0, 0, 0, 1, 2, 3, 4, 5}), 4); },
                failsWith("sample 3: GATHER 't2': index 1"));
}

TEST_F(Runner, ReportsProgressAndStopsWhenCancelled) {
  builder.op("NEG", {builder.input()});
  std::stop_source stop;
  std::vector<size_t> reported;
  const Job job(stop.get_token(), [&](std::string_view, size_t done, size_t) {
    reported.push_back(done);
    if (done == 2)
      stop.request_stop();
  });
  EXPECT_THROW(run(Tensor::zeros(ElementType::Float32, {50}), 3, job), Cancelled);
  EXPECT_THAT(reported, ElementsAre(0, 1, 2));
}

} // namespace
} // namespace quantlens::exec
