#include "core/analysis/Calibration.h"
#include "core/exec/Run.h"
#include "core/formats/samples/NpyHeader.h"
#include "core/formats/samples/SampleReader.h"
#include "core/ir/Signatures.h"
#include "tests/testing/Testing.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Parser/Parser.h>

#include <cmath>
#include <numeric>
#include <random>

namespace quantlens::analysis {
namespace {
using quant::Range;
using ::testing::ElementsAre;
using testing::failsWith;

class Calibration : public ::testing::Test {
protected:
  /// `body` computes %y from %x; both are of type !t.
  void parse(const std::string &body, const std::string &otherFunctions = "") {
    module = mlir::parseSourceString<mlir::ModuleOp>(
        "!t = tensor<2xf32>\nfunc.func @main(%x: !t) -> !t {\n" + body + "\nreturn %y : !t }\n" +
            otherFunctions,
        context.get());
    if (!module)
      throw std::logic_error("the test's IR does not parse");
    function = ir::entryFunction(*module, "");
  }

  samples::Source samplesOf(const std::vector<float> &values) {
    return {folder.write(
        "x.npy",
        samples::encodeNpyHeader(ElementType::Float32, {std::ssize(values) / 2, 2}) +
            std::string(reinterpret_cast<const char *>(values.data()), values.size() * 4))};
  }

  /// In the order of the values in the IR.
  std::vector<Range> rangesOver(const std::vector<float> &values) {
    const auto byValue = calibrate(function, samplesOf(values), rule, {}).ranges;
    std::vector<Range> ranges;
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      auto each = mlir::dyn_cast<mlir::func::FuncOp>(op);
      for (const mlir::Value value :
           each ? mlir::ValueRange(each.getArguments()) : op->getResults())
        if (byValue.contains(value))
          ranges.push_back(byValue.at(value));
    });
    return ranges;
  }

  testing::ScratchFolder folder;
  std::unique_ptr<mlir::MLIRContext> context = ir::makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  RangeRule rule;
};

/// Its weights are many beside its values, so its samples run in cohorts.
std::string denseLayers() {
  std::mt19937 random(5);
  const std::array widths = {2, 100, 99, 2};
  std::string body = "%none = \"tfl.no_value\"() : () -> none\n"
                     "%v0 = \"tfl.sqrt\"(%x) : (!t) -> !t\n";
  std::string type = "!t";
  for (size_t layer = 1; layer < widths.size(); ++layer) {
    std::vector<float> weights(size_t{1} * widths[layer] * widths[layer - 1]);
    for (float &weight : weights)
      weight = std::uniform_real_distribution<float>(-1, 1)(random);
    const std::string result = formatted("tensor<{0}xf32>", widths[layer]);
    body += formatted(
        "%w{0} = arith.constant dense<\"0x{1}\"> : tensor<{2}x{3}xf32>\n"
        "{4} = \"tfl.fully_connected\"(%v{5}, %w{0}, %none) <{{keep_num_dims = true}> "
        ": ({6}, tensor<{2}x{3}xf32>, none) -> {7}\n",
        layer,
        llvm::toHex(llvm::StringRef(reinterpret_cast<char *>(weights.data()), 4 * weights.size())),
        widths[layer], widths[layer - 1], layer == 3 ? "%y" : "%v" + std::to_string(layer),
        layer - 1, type, result);
    type = result;
  }
  return body;
}

TEST_F(Calibration, SamplesInACohortGetTheValuesThatTheyGetAlone) {
  parse(denseLayers());
  std::vector<float> values(42);
  std::iota(values.begin(), values.end(), 0.25F);
  std::vector<Range> wanted = rangesOver({values[0], values[1]});
  for (size_t at = 2; at < values.size(); at += 2)
    for (const auto [all, one] : llvm::zip(wanted, rangesOver({values[at], values[at + 1]})))
      all = {std::min(all.min, one.min), std::max(all.max, one.max)};
  EXPECT_EQ(rangesOver(values), wanted);

  values[2 * 13] = -1;
  EXPECT_THAT([&] { rangesOver(values); }, failsWith("sample 13: tensor"));
}

TEST_F(Calibration, CoversArgumentsAndFloatResultsButNoConstants) {
  parse(R"(%c = "tfl.pseudo_const"() <{value = dense<[-1.0, -2.0]> : !t}> : () -> !t
           %folded = "tfl.neg"(%c) : (!t) -> !t
           %shape = "tfl.shape"(%x) : (!t) -> tensor<1xi32>
           %y = "tfl.mul"(%x, %folded) <{fused_activation_function = "RELU"}> : (!t, !t) -> !t)");
  EXPECT_THAT(rangesOver({1, 2, -3, 4, 5, 0}), ElementsAre(Range{-3, 5}, Range{1, 2}, Range{0, 8}));
}

TEST_F(Calibration, ReachesOnlyTheBranchesThatAreTaken) {
  parse(R"(%no = "tfl.pseudo_const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
           %y = "tfl.if"(%no, %x) <{then_subgraph_index = @a, else_subgraph_index = @b}>
               : (tensor<i1>, !t) -> !t)",
        R"(func.func private @a(%x: !t) -> !t { return %x : !t }
           func.func private @b(%x: !t) -> !t {
             %y = "tfl.square"(%x) : (!t) -> !t
             return %y : !t })");
  EXPECT_THAT(rangesOver({2, 3}), ElementsAre(Range{2, 3}, Range{4, 9}, Range{2, 3}, Range{4, 9}));
}

TEST_F(Calibration, KeepsInfinityAndRefusesNaN) {
  parse(R"(%y = "tfl.log"(%x) : (!t) -> !t)");
  EXPECT_THAT(rangesOver({0, 1}), ElementsAre(Range{0, 1}, Range{-INFINITY, 0}));
  EXPECT_THAT([&] { rangesOver({1, 1, 1, -1}); },
              AllOf(failsWith("sample 1: tensor '"), failsWith("holds NaN")));
}

TEST_F(Calibration, RefusesAFunctionThatCallsItself) {
  parse(
      R"(%y = "tfl.stablehlo_composite"(%x) <{decomposition_subgraph_index = @main}> : (!t) -> !t)");
  EXPECT_THAT([&] { rangesOver({1, 1}); }, failsWith("it calls itself"));
}

TEST_F(Calibration, SamplesCanBeCheckedWhereTheModelCannotRun) {
  parse(R"(%y = "tfl.custom"(%x) <{custom_code = "Mystery"}> : (!t) -> !t)");
  EXPECT_EQ(exec::checkSamples(function, samplesOf({1, 2, 3, 4})).count, 2U);
}

TEST_F(Calibration, LeavesOutOnlyWhatDependsOnACustomOp) {
  parse(R"(%a = "tfl.square"(%x) : (!t) -> !t
           %b = "tfl.custom"(%a) <{custom_code = "Mystery"}> : (!t) -> !t
           %y = "tfl.neg"(%b) : (!t) -> !t)");
  EXPECT_THAT(rangesOver({2, 3}), ElementsAre(Range{2, 3}, Range{4, 9}));
  EXPECT_THAT(calibrate(function, samplesOf({2, 3}), rule, {}).leftOut,
              ElementsAre(::testing::HasSubstr("Mystery")));
}

TEST_F(Calibration, APercentileIsFoundFarBelowAnOutlier) {
  parse(R"(%y = "tfl.neg"(%x) : (!t) -> !t)");
  std::vector<float> values(2000);
  std::iota(values.begin(), values.end(), 1);
  values[7] = 1e12;
  rule = {recipe::RangeMethod::Percentile, 90};
  const std::vector<Range> ranges = rangesOver(values);
  EXPECT_EQ(ranges[0].min, 1);
  EXPECT_NEAR(ranges[0].max, 1801, 10);
  EXPECT_NEAR(ranges[1].min, -1801, 10);
}

TEST_F(Calibration, ItsOutputStillRunsWithRangesAndCasts) {
  parse(R"(%s = "quantfork.stats"(%x) <{layerStats = dense<[0.0, 1.0]> : !t}> : (!t) -> !t
           %q = "quantfork.qcast"(%s) : (!t) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
           %y = "quantfork.dcast"(%q) : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> !t)");
  exec::writeOutputs(function, samplesOf({0.3, 99}), folder / "y.npz", /*allTensors=*/false, {});
  EXPECT_THAT(samples::SampleReader(folder / "y.npz", {{{"y"}}}).next()[0].data.writable<float>(),
              ElementsAre(0.5, 63.5));
}

} // namespace
} // namespace quantlens::analysis
