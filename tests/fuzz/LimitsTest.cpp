#include "core/support/Limits.h"

#include "core/recipe/RecipeFile.h"
#include "core/session/Session.h"
#include "tests/testing/Testing.h"

namespace quantlens::session {
namespace {

using testing::failsWith;

std::string repeated(std::string_view part, size_t count) {
  std::string text;
  for (size_t index = 0; index < count; ++index)
    text += part;
  return text;
}

std::string identityOfRank(size_t rank) {
  const std::string type = "tensor<" + repeated("1x", rank) + "f32>";
  return "func.func @main(%x: " + type + ") -> " + type + " { return %x : " + type + " }";
}

/// Each function calls the next so many times.
std::string nestedCalls(size_t depth, size_t callsEach) {
  std::string text;
  for (size_t level = 0; level <= depth; ++level) {
    text += level == 0 ? "func.func @main" : "func.func private @f" + std::to_string(level);
    text += "(%v0: tensor<f32>) -> tensor<f32> {\n";
    const size_t calls = level < depth ? callsEach : 0;
    for (size_t call = 0; call < calls; ++call)
      text += formatted("%v{0} = \"tfl.stablehlo_composite\"(%v{1}) <{{name = \"next\", "
                        "decomposition_subgraph_index = @f{2}}> : (tensor<f32>) -> tensor<f32>\n",
                        call + 1, call, level + 1);
    text += "return %v" + std::to_string(calls) + " : tensor<f32>\n}\n";
  }
  return text;
}

class Limits : public ::testing::Test {
protected:
  void run(std::string_view text, size_t samples = 1) {
    Session session(folder.write("model.mlir", text));
    session.setSamples({.randomCount = samples});
    session.writeOutputs(folder / "outputs.npz", false);
  }

  testing::ScratchFolder folder;
};

TEST_F(Limits, Axes) {
  EXPECT_NO_THROW(run(identityOfRank(limits::rank)));
  EXPECT_THAT([&] { run(identityOfRank(limits::rank + 1)); },
              failsWith("model.mlir: a tensor has 32 axes; the limit is 31"));
}

TEST_F(Limits, ValuesOfATensor) {
  EXPECT_THAT(
      [&] {
        run(R"(func.func @main(%x: tensor<f32>) -> tensor<?x?xf32> {
                 %shape = arith.constant dense<65536> : tensor<2xi32>
                 %y = "tfl.fill"(%shape, %x) : (tensor<2xi32>, tensor<f32>) -> tensor<?x?xf32>
                 return %y : tensor<?x?xf32>
               })");
      },
      failsWith("the limit is 2,147,483,647 values"));
}

TEST_F(Limits, UnpackedBytes) {
  Session session(folder.write("model.mlir", R"(func.func @main() -> tensor<300000000xf32> {
    %ones = arith.constant dense<1.0> : tensor<300000000xf32>
    return %ones : tensor<300000000xf32>
  })"));
  EXPECT_THAT([&] { session.exportModel(folder / "out.tflite"); }, failsWith("would unpack to"));
}

TEST_F(Limits, Brackets) {
  const std::string deep = repeated("[", 100'000);
  EXPECT_THAT([&] { run("module attributes {a = " + deep); }, failsWith("nest too deeply"));
  EXPECT_THAT([&] { recipe::readRecipe(folder.write("recipe.json", deep)); },
              failsWith("recipe.json: its brackets nest too deeply"));
  EXPECT_NO_THROW(run("// " + deep + "\n" + identityOfRank(1)));
}

TEST_F(Limits, CallDepth) {
  EXPECT_NO_THROW(run(nestedCalls(limits::nesting, 1)));
  EXPECT_THAT([&] { run(nestedCalls(10'000, 1)); }, failsWith("calls nest too deeply"));
}

TEST_F(Limits, CallsThatMultiply) {
  EXPECT_THAT([&] { run(nestedCalls(40, 2)); }, failsWith("the limit is 1,000,000 rounds"));
}

TEST_F(Limits, ALoopThatNeverEnds) {
  std::string model =
      testing::contentsOf(testing::sourcePath("tests/fuzz/seeds/control-flow.mlir"));
  const std::string_view increment = "%one = arith.constant dense<1>";
  model.replace(model.find(increment), increment.size(), "%one = arith.constant dense<0>");
  EXPECT_THAT([&] { run(model); }, failsWith("the limit is 1,000,000 rounds"));
}

TEST_F(Limits, Samples) {
  EXPECT_THAT([&] { run(identityOfRank(1), limits::samples + 1); },
              failsWith("the limit is 10,000,000"));
}

TEST_F(Limits, OpsThatInliningWouldAdd) {
  std::string text;
  for (int level = 0; level < 30; ++level)
    text += formatted("func.func {0} @f{1}(%x: tensor<f32>) -> tensor<f32> {{\n"
                      "  %y = func.call @f{2}(%x) : (tensor<f32>) -> tensor<f32>\n"
                      "  %z = func.call @f{2}(%y) : (tensor<f32>) -> tensor<f32>\n"
                      "  return %z : tensor<f32>\n}\n",
                      level == 0 ? "" : "private", level, level + 1);
  text += "func.func private @f30(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }";
  Session session(folder.write("model.mlir", text));
  EXPECT_THAT([&] { session.runPasses("quant-inline-calls"); }, failsWith("5,000,000 ops"));
}

} // namespace
} // namespace quantlens::session
