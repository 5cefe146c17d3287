#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Targets.h"
#include "tests/testing/Testing.h"

#include <regex>
#include <set>

namespace quantlens::session {
namespace {
using namespace snapshot;
using ::testing::Contains;
using ::testing::Field;
using ::testing::IsEmpty;
using ::testing::Not;
using enum Severity;

/// A model in which `$` stands for `sound` or for `faulty`, and `q8<1x4, 0.5:3>` for a quantized
/// tensor's type.
struct Plant {
  std::string id;
  Severity severity;
  std::string model;
  std::string sound;
  std::string faulty;
  /// Whether `fixAll` repairs it.
  bool isFixed = false;
  std::string target;
  bool needsSamples = false;
};

std::string textOf(const Plant &plant, const std::string &part) {
  std::string text = std::regex_replace(plant.model, std::regex(R"(\$)"), part);
  text = std::regex_replace(text, std::regex(R"(q(\d+)<(\w+), ([^>]*)>)"),
                            "tensor<$2x!quant.uniform<i$1:f32, $3>>");
  text = std::regex_replace(text, std::regex(R"(qu8<(\w+), ([^>]*)>)"),
                            "tensor<$1x!quant.uniform<u8:f32, $2>>");
  return std::regex_replace(text, std::regex(R"(f32, along (\d))"), "f32:$1,");
}

std::string unary(const std::string &op, const std::string &from, const std::string &to,
                  const std::string &attributes = "") {
  return formatted(R"(func.func @main(%x: {1}) -> {2} {{
    %y = "tfl.{0}"(%x) {3} : ({1}) -> {2}
    return %y : {2}
  })",
                   op, from, to, attributes);
}

std::string binary(const std::string &op, const std::string &a, const std::string &b,
                   const std::string &to) {
  return formatted(R"(func.func @main(%a: {1}, %b: {2}) -> {3} {{
    %y = "tfl.{0}"(%a, %b) : ({1}, {2}) -> {3}
    return %y : {3}
  })",
                   op, a, b, to);
}

std::string constant(const std::string &name, const std::string &type, const std::string &value) {
  return formatted(R"(%{0} = "tfl.pseudo_qconst"() <{{qtype = {1}, value = {2}}> : () -> {1})"
                   "\n",
                   name, type, value);
}

struct Dense {
  std::string input = "q8<1x2, 0.5>";
  std::string weightType = "q8<2x2, 0.01>";
  std::string weights = "[[127, -50], [30, 90]]";
  std::string biasType = "q32<2, 0.005>";
  std::string bias = "[400, -300]";
  std::string result = "q8<1x2, 0.5>";
  /// Replaces the weights' definition.
  std::string rawWeights;

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator std::string() const {
    const std::string type = rawWeights.empty() ? weightType : "tensor<2x2xi8>";
    const std::string value = "dense<" + weights + "> : tensor<2x2xi8>";
    return formatted(
        R"(func.func @main(%x: {0}) -> {1} {{
          {2}{3}%y = "tfl.fully_connected"(%x, %w, %b) : ({0}, {4}, {5}) -> {1}
          return %y : {1}
        })",
        input, result,
        rawWeights.empty()
            ? constant("w", type, value)
            : formatted(
                  R"(%w = "tfl.pseudo_const"() <{{value = {0}}> {{tfl.tensors = [#tfl.tensor<)"
                  R"(9, "w", {{quantization = {{{1}}}>]} : () -> {2} )",
                  value, rawWeights, type),
        constant("b", biasType, "dense<" + bias + "> : tensor<2xi32>"), type, biasType);
  }
};

/// x, then each op in turn; a step is the op's name and its result's type.
std::string chain(const std::string &input,
                  const std::vector<std::pair<std::string, std::string>> &steps) {
  std::string body;
  std::string type = input;
  for (size_t index = 0; index < steps.size(); ++index) {
    const auto &[op, result] = steps[index];
    body += formatted("%v{0} = \"tfl.{1}\"(%v{2}) {3} : ({4}) -> {5}\n", index + 1, op, index,
                      op == "quantize" ? "<{qtype = " + result + "}>" : "", type, result);
    type = result;
  }
  return formatted("func.func @main(%v0: {0}) -> {1} {{\n{2}return %v{3} : {1}\n}", input, type,
                   body, steps.size());
}

const std::string a = "q8<4, 0.5>";
const std::string real = "tensor<4xf32>";
const std::string image = "tensor<1x8x8x1xf32>";

std::string onImages(const std::string &first, const std::string &second) {
  return chain(image, {{"quantize", "q8<1x8x8x1, " + first + ":-128>"},
                       {"relu", "q8<1x8x8x1, " + second + ":-128>"},
                       {"abs", "q8<1x8x8x1, " + second + ":-128>"},
                       {"dequantize", image}});
}

const std::vector<Plant> plants = {
    {"invalid-scale", Error,
     Dense{.rawWeights = "scale = array<f32: $>, zero_point = array<i64: 0>"}, "0.01", "0.0", true},
    {"invalid-scale", Error, binary("add", "$", a, a), a, "tensor<4xi8>"},
    {"invalid-zero-point", Error,
     Dense{.weightType = "q8<2x2, along 0 {0.01:$, 0.01}>",
           .biasType = "q32<2, along 0 {0.005, 0.005}>"},
     "0", "7", true},
    {"invalid-zero-point", Error, unary("relu", "q16<4, 0.5:$>", "q16<4, 0.5>"), "0", "3", true},
    {"invalid-quant-axis", Error,
     Dense{.biasType = "q32<2, along 0 {0.005, 0.01}>",
           .rawWeights = "scale = array<f32: 0.01, 0.02>, zero_point = array<i64: 0, 0>, "
                         "quantized_dimension = $ : i32"},
     "0", "3", true},
    {"same-scale-violation", Error, binary("maximum", a, "q8<4, $>", a), "0.5", "0.25", true},
    {"same-scale-violation", Error, unary("squeeze", a, "q8<4, 0.5:$>"), "0", "4", true},
    {"fixed-range-violation", Error, unary("logistic", a, "q8<4, $:-128>"), "0.00390625", "0.004",
     true},
    {"fixed-range-violation", Warning, unary("tanh", a, "q8<4, $>"), "0.0078125", "0.01", true},
    {"fixed-range-violation", Error, unary("tanh", a, "q8<4, $>"), "0.0078125", "0.01", true,
     "micro"},
    {"bias-scale-mismatch", Error, Dense{.biasType = "q32<2, $>"}, "0.005", "0.01", true},
    {"bias-scale-mismatch", Warning, Dense{.biasType = "q32<2, $>"}, "0.005", "0.005001", true},
    {"bias-overflow", Error, Dense{.bias = "[$, 1]"}, "1073741823", "2147483647", true},
    {"bias-overflow", Warning, Dense{.bias = "[$, 1]"}, "1073741823", "2147483000"},
    {"rescale-out-of-range", Error, binary("add", a, a, "q8<4, $>"), "1.0", "9.0e-7", true},
    {"rescale-out-of-range", Warning, binary("sub", a, a, "q8<4, $>"), "1.0", "9.0e-7"},
    {"type-mismatch", Error, binary("add", a, "$", a), a, "qu8<4, 0.5:128>", true},
    {"type-mismatch", Error, Dense{.result = "$"}, "q8<1x2, 0.5>", "tensor<1x2xf32>", true},
    {"broken-signature", Error,
     R"(module attributes {tfl.signatures = [{function = @main, key = "serve",
          inputs = [{name = "x", position = 0}], outputs = [{name = "y", $}]}]} {)" +
         unary("relu", real, real) + "}",
     "position = 0", "tensor = 17", true},
    {"concat-range-mismatch", Warning,
     R"(func.func @main(%a: q8<4, $>, %b: q8<4, 2.0>) -> q8<8, 2.0> {
       %wide = "tfl.quantize"(%a) <{qtype = q8<4, 2.0>}> : (q8<4, $>) -> q8<4, 2.0>
       %y = "tfl.concatenation"(%wide, %b) : (q8<4, 2.0>, q8<4, 2.0>) -> q8<8, 2.0>
       return %y : q8<8, 2.0>
     })",
     "0.13", "0.12"},
    {"swamped-operand", Warning, binary("add", a, "q8<4, $>", a), "0.01", "0.005"},
    {"swamped-operand", Warning,
     "func.func @main(%x: q8<2, $>) -> q8<2, $> {" +
         constant("mask", "q8<2, $:127>", "dense<[-128, 127]> : tensor<2xi8>") +
         R"(%y = "tfl.add"(%x, %mask) : (q8<2, $>, q8<2, $:127>) -> q8<2, $>
            return %y : q8<2, $> })",
     "0.1", "39.2157"},
    {"collapsed-range", Warning, unary("relu", a, "q8<4, $>"), "1.0e-6", "7.8e-9"},
    {"dead-channel", Note, Dense{.weights = "[[127, -50], $]"}, "[30, 90]", "[0, 0]"},
    {"per-tensor-weight-loss", Warning, Dense{.weights = "[[127, -50], [$, 1]]"}, "8", "7"},
    {"float-island", Warning,
     R"(func.func @main(%x: q8<4, 0.5>) -> q8<4, 0.5> {
       %f = "tfl.dequantize"(%x) : (q8<4, 0.5>) -> tensor<4xf32>
       %s = "tfl.sin"(%f) : (tensor<4xf32>) -> tensor<4xf32>
       %q = "tfl.quantize"(%s) <{qtype = q8<4, 0.5>}> : (tensor<4xf32>) -> q8<4, 0.5>
       %y = "tfl.relu"(%$) : (q8<4, 0.5>) -> q8<4, 0.5>
       return %y : q8<4, 0.5>
     })",
     "x", "q"},
    {"redundant-requantize", Warning,
     chain(a, {{"relu", a}, {"quantize", "q8<4, $>"}, {"relu", a}}), "0.4", "0.5", true},
    {"redundant-requantize", Warning,
     chain(a, {{"dequantize", real},
               {"squeeze", real},
               {"quantize", "$<4, 0.5>"},
               {"relu", "$<4, 0.5>"}}),
     "q16", "q8", true},
    {"dynamic-shape", Warning, unary("relu", "tensor<1x$xf32>", "tensor<1x$xf32>"), "4", "?"},
    {"dynamic-shape", Note, unary("relu", "tensor<$x4xf32>", "tensor<$x4xf32>"), "1", "?"},
    {"dynamic-shape", Warning,
     R"(func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
       %fixed = "tfl.pseudo_const"() <{value = dense<2> : tensor<2xi32>}> : () -> tensor<2xi32>
       %computed = "tfl.shape"(%x) : (tensor<2x2xf32>) -> tensor<2xi32>
       %y = "tfl.reshape"(%x, %$) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
       return %y : tensor<2x2xf32>
     })",
     "fixed", "computed"},
    {"flex-or-custom-op", Warning, unary("custom", real, real, R"(<{custom_code = "$"}>)"), "Mfcc",
     "FlexErf"},
    {"flex-or-custom-op", Error, unary("custom", real, real, R"(<{custom_code = "$"}>)"),
     "SignalRfft", "Mfcc", false, "micro"},
    {"op-version-too-new", Error, unary("abs", real, real, "{tfl.version = $ : i32}"), "5", "6"},
    {"op-version-too-new", Warning, unary("sqrt", real, real, "{tfl.version = $ : i32}"), "1", "2"},
    {"op-version-too-new", Error, unary("abs", "$", "$"), real, a, false, "tflite:2.3"},
    {"target-unsupported", Error, unary("relu", "$<4, 0.5>", "$<4, 0.5>"), "q8", "qu8", false,
     "micro"},
    {"target-unsupported", Error, unary("$", real, real), "relu", "gelu", false, "micro"},
    {"target-unsupported", Error, unary("relu", "$", "$"), a, real, false, "accelerator"},
    {"target-unsupported", Warning, Dense{.weights = "[[$, 50], [30, 90]]"}, "-127", "-128", false,
     "tflite"},
    {"target-unsupported", Note, Dense{.weightType = "q8<2x2, $>"}, "0.01", "along 0 {0.01, 0.01}"},
    {"suspect-samples", Warning, onImages("$", "$"), "0.004", "1.0", false, "", true},
    {"activation-clipped", Warning, onImages("0.004", "$"), "0.004", "0.002", false, "", true},
    {"range-underused", Warning, onImages("0.004", "$"), "0.004", "0.1", false, "", true},
    {"high-error-op", Warning, onImages("0.004", "$"), "0.004", "0.5", false, "", true},
};

class ChecksTest : public ::testing::TestWithParam<Plant> {
protected:
  Findings findingsOn(const std::string &part) {
    session.emplace(folder.write("model.mlir", textOf(GetParam(), part)));
    if (GetParam().needsSamples) {
      session->setSamples({testing::sourcePath("resources/samples/digits.npz")});
      session->compare(Detail::Layers);
    }
    return session->check(parseTarget(GetParam().target));
  }

  testing::ScratchFolder folder;
  std::optional<Session> session;
};

TEST_P(ChecksTest, FiresOnTheFaultAndNotOnItsTwin) {
  const Plant &plant = GetParam();
  const auto isIt = Field("id", &Finding::id, plant.id);
  const Findings sound = findingsOn(plant.sound);
  EXPECT_THAT(sound.found, Not(Contains(isIt)));
  EXPECT_EQ(countOf(sound, Error), 0);
  EXPECT_THAT(sound.notChecked, Not(Contains(Field(&Findings::Skipped::id, plant.id))));
  EXPECT_THAT(findingsOn(plant.faulty).found,
              Contains(AllOf(isIt, Field("severity", &Finding::severity, plant.severity))));

  const Target target = parseTarget(plant.target);
  if (!plant.isFixed)
    return;
  EXPECT_THAT(session->fixAll(target), Not(IsEmpty()));
  session->exportModel(folder / "fixed.tflite");
  const Findings fixed = Session(folder / "fixed.tflite").check(target);
  EXPECT_THAT(fixed.found, Not(Contains(isIt)));
  EXPECT_EQ(countOf(fixed, Error), 0);
}

INSTANTIATE_TEST_SUITE_P(Catalogue, ChecksTest, ::testing::ValuesIn(plants), [](const auto &info) {
  return std::regex_replace(info.param.id, std::regex("-"), "_") + "_" + std::to_string(info.index);
});

TEST(CatalogueTest, EveryCheckIsPlantedAndDocumented) {
  const std::string manual = testing::contentsOf(testing::sourcePath("docs/findings.md"));
  std::set<std::string> ids;
  for (const Plant &plant : plants)
    ids.insert(plant.id);
  EXPECT_EQ(ids.size(), 25);
  for (const std::string &id : ids)
    EXPECT_THAT(manual, ::testing::HasSubstr("`" + id + "`"));
}

TEST(CatalogueTest, TargetsAreReadAsTheyAreWritten) {
  for (const Target &target : commonTargets())
    EXPECT_EQ(parseTarget(nameOf(target)), target);
  EXPECT_EQ(parseTarget("TFLite-2.13.1"), (Target{Target::Kind::Tflite, "2.13.1"}));
  EXPECT_THAT([] { parseTarget("tflite:new"); }, testing::failsWith("micro or accelerator"));
}

} // namespace
} // namespace quantlens::session
