#include "core/formats/mlir/MlirText.h"
#include "core/ir/Dialects.h"
#include "core/ir/OpId.h"
#include "core/passes/tensorflow/Calls.h"
#include "core/passes/tensorflow/FakeQuant.h"
#include "core/passes/tensorflow/Lifter.h"
#include "core/session/PassRunner.h"
#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <mlir/AsmParser/AsmParser.h>

namespace quantlens::passes {
namespace {
using namespace mlir;
using testing::failsWith;

class TensorFlowPasses : public ::testing::Test {
protected:
  /// Makes `@main(%x, %y)` of the ops, which give `%out`; `!f` is the type of all three.
  std::vector<Operation *> parse(const std::string &ops) {
    const std::string text = "!f = tensor<2x2xf32>\nfunc.func @main(%x: !f, %y: !f) -> !f {\n" +
                             ops + "\nreturn %out : !f }";
    module = mlir_text::importModel(
        Bytes::copyOf({reinterpret_cast<const uint8_t *>(text.data()), text.size()}),
        context.get());
    ir::assignIds(*module);
    main = *module->getOps<func::FuncOp>().begin();
    const auto pointers = llvm::make_pointer_range(main.getOps());
    return {pointers.begin(), pointers.end()};
  }
  Type type(StringRef text) { return parseType(text, context.get()); }
  Attribute attribute(StringRef text) { return parseAttribute(text, context.get()); }
  LiftRequest requestUpTo(Operation *last) {
    return {"part", {main.getArgument(0), main.getArgument(1)}, {last->getResult(0)}};
  }
  func::FuncOp lifted() { return cast<func::FuncOp>(main->getNextNode()); }

  std::unique_ptr<MLIRContext> context = ir::makeContext();
  OwningOpRef<ModuleOp> module;
  func::FuncOp main;
};

TEST_F(TensorFlowPasses, ATypeForARangeKeepsTheShapeAndTheFloatType) {
  const quant::Range range{0, 255};
  const quant::Storage storage = quant::Storage::of(8, true);
  EXPECT_EQ(quantizedTypeFor(type("f16"), {&range, 1}, storage),
            type("!quant.uniform<i8:f16, 1.0:-128>"));
  EXPECT_EQ(quantizedTypeFor(type("tensor<?x3xf32>"), {&range, 1}, storage),
            type("tensor<?x3x!quant.uniform<i8:f32, 1.0:-128>>"));
  EXPECT_FALSE(quantizedTypeFor(type("tensor<3xi32>"), {&range, 1}, storage));
}

TEST_F(TensorFlowPasses, FakeQuantAttributesGiveAnUnsignedType) {
  const Type real = type("tensor<2xf32>");
  const Attribute min = attribute("-1.0 : f32");
  EXPECT_EQ(typeFromFakeQuant(real, {min, attribute("dense<2.0> : tensor<1xf32>")}),
            type("tensor<2x!quant.uniform<u8:f32, 0.011764705882352941:85>>"));
  EXPECT_FALSE(typeFromFakeQuant(real, {min, attribute("2 : i32")}));
  EXPECT_FALSE(typeFromFakeQuant(real, {min, attribute("dense<2.0> : tensor<2xf32>")}));
}

TEST_F(TensorFlowPasses, ATypeMovesToAnotherShape) {
  const Type perTensor = type("tensor<4x!quant.uniform<i8:f32, 0.5>>");
  EXPECT_EQ(moveQuantizedType(perTensor, type("tensor<2x2xf32>")),
            type("tensor<2x2x!quant.uniform<i8:f32, 0.5>>"));
  EXPECT_FALSE(moveQuantizedType(perTensor, type("tensor<4xf16>")));
  EXPECT_FALSE(moveQuantizedType(nullptr, type("tensor<4xf32>")));
  EXPECT_FALSE(moveQuantizedType(type("tensor<4xf32>"), type("tensor<4xf32>")));

  const Type perAxis = type("tensor<2x!quant.uniform<i8:f32:0, {0.5,0.25}>>");
  EXPECT_EQ(moveQuantizedType(perAxis, type("tensor<3x4xf32>"), 1),
            type("tensor<3x4x!quant.uniform<i8:f32:1, {0.5,0.25,0.5,0.25}>>"));
  EXPECT_FALSE(moveQuantizedType(perAxis, type("tensor<3x4xf32>"), 0));
  EXPECT_FALSE(moveQuantizedType(perAxis, type("tensor<3x4xf32>")));
}

TEST_F(TensorFlowPasses, D14RemovingAVolatilePairIsAStepThatNamesTheDq) {
  const auto ops = parse(R"(
    %q = "quantfork.qcast"(%x) {volatile} : (!f) -> tensor<2x2x!quant.uniform<i8:f32, 0.5>>
    %out = "quantfork.dcast"(%q) : (tensor<2x2x!quant.uniform<i8:f32, 0.5>>) -> !f)");
  const uint32_t dequantize = ir::idOf(ops[1]->getLoc()).self;
  ir::StepLog log;
  session::runPipeline(*module, "quant-post-quantize", {}, {}, &log);
  ASSERT_FALSE(log.steps.empty());
  EXPECT_THAT(log.steps.front().touched, ::testing::Contains(dequantize));
  EXPECT_TRUE(llvm::hasSingleElement(main.getOps()));
}

TEST_F(TensorFlowPasses, D19StackedDiamondsAreWalkedOnce) {
  constexpr int diamonds = 200;
  std::string text = R"(%v0 = "tf.Mul"(%x, %y) : (!f, !f) -> !f)";
  for (int level = 0; level < diamonds; ++level)
    text += formatted(R"(
      %a{0} = "tf.Sin"(%v{0}) : (!f) -> !f
      %b{0} = "tf.Cos"(%v{0}) : (!f) -> !f
      %v{1} = "tf.Mul"(%a{0}, %b{0}) : (!f, !f) -> !f)",
                      level, level + 1);
  const auto ops = parse(text + formatted(R"( %out = "tf.Sin"(%v{0}) : (!f) -> !f)", diamonds));
  Lifter(*module).lift(requestUpTo(ops[ops.size() - 2]));
  EXPECT_EQ(lifted().front().getOperations().size(), ops.size());
  EXPECT_EQ(main.front().getOperations().size(), 2U);
}

TEST_F(TensorFlowPasses, D20AnAttributeWithoutAnOwnerFailsBeforeAnyChange) {
  const auto ops = parse(R"(%out = "tf.MatMul"(%x, %y) <{transpose_b = true}> : (!f, !f) -> !f)");
  LiftRequest request = requestUpTo(ops[0]);
  request.attributes = {{ops[0], "strides"}};
  EXPECT_THAT([&] { Lifter(*module).lift(request); }, failsWith("owns the attribute 'strides'"));
  EXPECT_EQ(main->getNextNode(), nullptr);

  request.attributes = {{ops[0], "transpose_b"}, {}, {ops[0], "transpose_a"}};
  Lifter(*module).lift(request);
  Operation &copy = lifted().front().front();
  EXPECT_EQ(copy.getAttr(attrMap), attribute(R"("0:transpose_b,2:transpose_a")"));
  EXPECT_THAT(mappedAttributesOf(lifted()),
              ::testing::ElementsAre(NamedAttribute("transpose_b", attribute("true")),
                                     NamedAttribute("transpose_a", attribute("false"))));
  copy.setAttr(attrMap, attribute(R"("0:a:b")"));
  EXPECT_THAT([&] { mappedAttributesOf(lifted()); }, failsWith("'0:a:b' in an attr_map"));
}

TEST_F(TensorFlowPasses, D21TheCallFollowsItsArgumentsOrIsRefused) {
  const auto ops = parse(R"(
    %first = "tf.Sin"(%x) : (!f) -> !f
    %late = "tf.Cos"(%y) : (!f) -> !f
    %out = "tf.Mul"(%first, %late) : (!f, !f) -> !f)");
  const Value x = main.getArgument(0);
  const Value first = ops[0]->getResult(0);
  Lifter lifter(*module);
  EXPECT_THAT([&] { lifter.lift({"part", {x}, {}}); }, failsWith("without a result"));
  EXPECT_THAT([&] { lifter.lift({"part", {}, {first}}); }, failsWith("not among the arguments"));
  EXPECT_THAT([&] { lifter.lift({"part", {x}, {x}}); }, failsWith("must come from an op"));
  EXPECT_THAT([&] { lifter.lift({"part", {x, ops[2]->getResult(0)}, {first}}); },
              failsWith("lies between them"));
  EXPECT_EQ(lifter.lift({"part", {x, ops[1]->getResult(0)}, {first}})->getPrevNode(), ops[1]);
}

TEST(LiftedCalls, ShowTheAttributesOfTheirMap) {
  session::Session session(testing::sourcePath(
      "tests/cases/quant-lift-quantizable-spots-as-functions/conv_bias_relu6.in.mlir"));
  session.runPasses("quant-lift-quantizable-spots-as-functions");
  const session::State state = session.state();
  const auto &nodes = state.snapshot->graphs.front().nodes;
  const snapshot::Node &call =
      *std::ranges::find(nodes, snapshot::NodeKind::Op, &snapshot::Node::kind);
  EXPECT_THAT(call.callees, ::testing::ElementsAre(1));
  EXPECT_THAT(call.options, ::testing::Contains(::testing::FieldsAre("strides", "[1, 2, 2, 1]")));
}

TEST(LiftedCalls, InlineAndExportToTheSameFile) {
  const testing::ScratchFolder folder;
  session::Session session(testing::sourcePath("resources/samples/digits_cnn.tflite"));
  session.exportModel(folder / "before.tflite");
  const auto before = session.state().snapshot;
  const auto &nodes = before->graphs.front().nodes;
  auto liftThenInline = [&](const std::string &ids) {
    session.runPasses("quant-lift-ops{ops=" + ids + "}");
    const auto lifted = session.state().snapshot;
    ASSERT_EQ(lifted->graphs.size(), 2U);
    const auto call = std::ranges::find(lifted->graphs.front().nodes, "tf.PartitionedCall",
                                        &snapshot::Node::type);
    session.runPasses(formatted("quant-inline-calls{{calls={0}}", call->id));
  };
  liftThenInline(formatted("{0},{1},{2}", nodes[1].id, nodes[2].id, nodes[3].id));
  liftThenInline(formatted("{0}", nodes[nodes.size() - 2].id));
  session.exportModel(folder / "after.tflite");
  EXPECT_EQ(testing::contentsOf(folder / "after.tflite"),
            testing::contentsOf(folder / "before.tflite"));
  EXPECT_EQ(session.state().snapshot->graphs.front().nodes[2].id, nodes[2].id);
}

} // namespace
} // namespace quantlens::passes
