#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <algorithm>
#include <set>

namespace quantlens::session {
namespace {
using snapshot::Change;
using snapshot::Node;
using snapshot::Precision;
using ::testing::Contains;
using testing::contentsOf;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::Field;
using ::testing::HasSubstr;

const auto detector = testing::sourcePath("resources/samples/digits_detector.tflite");
const auto digits = testing::sourcePath("resources/samples/digits.npz");

class SessionTest : public ::testing::Test {
protected:
  SessionTest() { session.setSamples({digits}); }

  std::string exported() {
    session.exportModel(folder / "out.tflite");
    return contentsOf(folder / "out.tflite");
  }

  /// Those that have not run are in brackets.
  std::vector<std::string> titles() {
    std::vector<std::string> result;
    for (const Step &step : session.state().steps)
      result.push_back(step.hasRun ? step.title : "(" + step.title + ")");
    return result;
  }

  const snapshot::Graph &graph() { return session.state().snapshot->graphs.front(); }

  const Node &nodeOf(std::string_view type) {
    return *std::ranges::find(graph().nodes, type, &Node::type);
  }

  testing::ScratchFolder folder;
  Session session{detector};
};

TEST_F(SessionTest, ChainsAppearAndFoldAwayWhileOpsKeepTheirIds) {
  const snapshot::NodeId id = nodeOf("CONCATENATION").id;
  session.step();
  EXPECT_EQ(nodeOf("RANGE").change, Change::Added);
  EXPECT_EQ(graph().tensors[nodeOf("INPUT").outputs[0]].range, (quant::Range{0, 1}));

  session.step();
  EXPECT_GT(graph().chains.size(), 20);
  EXPECT_EQ(graph().chains.front().path, "float32 → int8 → float32");
  EXPECT_EQ(nodeOf("QUANTIZE").origin, nodeOf("INPUT").id);
  EXPECT_EQ(nodeOf("CONCATENATION").precision, Precision::Float32);
  EXPECT_THAT(graph().removed, Contains(Field(&snapshot::RemovedNode::neighbour, id)));

  session.step();
  EXPECT_EQ(nodeOf("CONCATENATION").id, id);
  EXPECT_EQ(nodeOf("CONCATENATION").change, Change::Retyped);
  EXPECT_EQ(nodeOf("CONCATENATION").precision, Precision::Int8);
  using enum snapshot::ChainKind;
  auto is = [](auto kind) { return Field(&snapshot::Chain::kind, kind); };
  EXPECT_THAT(graph().chains, ElementsAre(is(Quantize), is(Requantize), is(Dequantize)));
  EXPECT_EQ(nodeOf("OUTPUT").name, "detection");
  EXPECT_EQ(nodeOf("CONCATENATION").name, "detection_int8");
}

TEST_F(SessionTest, IdsAreUniqueAndRepeatWhenAStepRunsAgain) {
  auto ids = [&] {
    std::vector<snapshot::NodeId> result;
    for (const Node &node : graph().nodes)
      result.push_back(node.id);
    return result;
  };
  session.step();
  session.step();
  const auto first = ids();
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), first.size());
  session.goTo(1);
  session.runPasses(session.state().steps[2].pipeline);
  EXPECT_EQ(ids(), first);
}

TEST_F(SessionTest, BackAndForwardChangeNothing) {
  const std::string original = exported();
  session.run();
  const std::string quantized = exported();
  session.goTo(0);
  EXPECT_TRUE(exported() == original);
  session.run();
  EXPECT_TRUE(exported() == quantized);
  EXPECT_LT(quantized.size(), original.size());
}

TEST_F(SessionTest, APassOnItsOwnReplacesLaterSteps) {
  session.run();
  session.goTo(2);
  session.runPasses("cse");
  EXPECT_THAT(titles(), ElementsAre("import", "calibrate", "prepare-quantize", "cse", "(quantize)",
                                    "(post-quantize)"));
  session.runPasses("builtin.module(func.func(tfl-quantize{ops-blocklist=add,MUL}))");
  session.run();
  EXPECT_EQ(titles().size(), 6);
  EXPECT_EQ(nodeOf("ADD").precision, Precision::Float32);
  EXPECT_EQ(nodeOf("CONV_2D").precision, Precision::Int8);
}

TEST_F(SessionTest, AFailingPassLeavesEveryStep) {
  session.run();
  const std::string quantized = exported();
  session.goTo(2);
  const State before = session.state();
  EXPECT_THAT(
      [&] { session.runPasses("tfl-quantize,tfl-prepare-quantize{activation-number-of-bits=7}"); },
      failsWith("activation-number-of-bits must be 8"));
  EXPECT_THAT([&] { session.runPasses("no-such-pass"); },
              failsWith("'no-such-pass' is not a valid"));
  EXPECT_THAT([&] { session.runPasses("tfl-quantize{colour=red}"); }, failsWith("colour"));
  EXPECT_EQ(session.state().snapshot, before.snapshot);
  session.run();
  EXPECT_TRUE(exported() == quantized);
}

TEST_F(SessionTest, CancelLeavesNoStep) {
  std::stop_source stop;
  const Job job(stop.get_token(), [&](std::string_view, size_t done, size_t) {
    if (done > 0)
      stop.request_stop();
  });
  EXPECT_THROW(session.run(job), Cancelled);
  EXPECT_EQ(titles()[1], "(calibrate)");
}

TEST_F(SessionTest, ALongListingHasEachOpOnceAndStopsHalfWay) {
  constexpr int count = 1200;
  std::string text = "func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (int op = 1; op <= count; ++op)
    text += formatted("%{0} = \"tfl.sin\"(%{1}) : (tensor<4xf32>) -> tensor<4xf32>\n", op, op - 1);
  text += formatted("return %{0} : tensor<4xf32>", count) + "}";
  Session chain(folder.write("chain.mlir", text));
  const IrListing listing = chain.irListing();
  const auto snapshot = chain.state().snapshot;
  ASSERT_EQ(listing.size(), count + 3);
  for (int op = 1; op <= count; ++op) {
    const snapshot::NodeId id = snapshot->graphs.front().nodes[op].id;
    ASSERT_EQ(listing[op].node, id);
    ASSERT_THAT(listing[op].text, ::testing::StartsWith(formatted("  %v{0} = ", id)));
  }
  EXPECT_THAT(listing[count + 1].text, ::testing::StartsWith("  return"));

  std::stop_source stop;
  const Job job(stop.get_token(), [&](std::string_view, size_t, size_t) { stop.request_stop(); });
  EXPECT_THROW(chain.irListing(job), Cancelled);
}

TEST_F(SessionTest, TakingSnapshotsCanBeCancelled) {
  std::stop_source stop;
  stop.request_stop();
  session.run();
  EXPECT_THROW(session.keepSnapshots({stop.get_token(), nullptr}), Cancelled);
  EXPECT_GT(session.state().steps.back().totals.ops, 0);
}

TEST_F(SessionTest, NewChoicesDropOnlyTheStepsThatTheyChange) {
  session.run();
  session.setRecipe({.io = recipe::IoType::UInt8});
  EXPECT_EQ(titles()[3], "quantize");
  EXPECT_EQ(titles()[4], "(post-quantize)");
  session.run();
  EXPECT_EQ(nodeOf("INPUT").precision, Precision::UInt8);
  EXPECT_EQ(nodeOf("OUTPUT").name, "detection");
  EXPECT_THAT([&] { session.setRecipe({.signature = "other"}); },
              failsWith("no signature 'other'"));
  EXPECT_THAT([&] { session.setSamples({detector}); }, failsWith("digits_detector.tflite"));
  EXPECT_EQ(session.state().current, 4);
  session.setSamples({digits});
  EXPECT_EQ(titles()[1], "(calibrate)");
}

TEST_F(SessionTest, ExportedRangesStandInForSamples) {
  session.step();
  session.exportModel(folder / "calibrated.tflite");
  session.setRecipe({.io = recipe::IoType::Int8});
  session.run();
  EXPECT_TRUE(Session(detector).state().needsSamples);
  EXPECT_THAT([] { Session(detector).step(); }, failsWith("needs samples"));

  Session again(folder / "calibrated.tflite");
  EXPECT_FALSE(again.state().needsSamples);
  again.setRecipe({.io = recipe::IoType::Int8});
  again.run();
  again.exportModel(folder / "again.tflite");
  EXPECT_TRUE(contentsOf(folder / "again.tflite") == exported());
}

TEST_F(SessionTest, IrListingHoldsBothStepsAndMarksOnlyRealChanges) {
  auto textWithout = [](const IrListing &listing, IrLine::Kind kind) {
    std::string text;
    for (const IrLine &line : listing)
      text += line.kind == kind ? "" : line.text + "\n";
    return text;
  };
  std::string previous = textWithout(session.irListing(), IrLine::Kind::Removed);
  for (int step = 0; step < 4; ++step) {
    session.step();
    const IrListing listing = session.irListing();
    EXPECT_EQ(textWithout(listing, IrLine::Kind::Added), previous);
    previous = textWithout(listing, IrLine::Kind::Removed);
    for (const IrLine &line : listing) {
      EXPECT_LT(line.text.size(), 900);
      if (line.node == nodeOf("CONCATENATION").id)
        EXPECT_THAT(line.text, HasSubstr("tfl.concatenation"));
    }
  }
  EXPECT_THAT(session.irListing(), ::testing::Each(Field(&IrLine::kind, IrLine::Kind::Same)));
}

TEST_F(SessionTest, EveryPassInTheCatalogRunsAtEveryStep) {
  for (const PassDescription &pass : passCatalog()) {
    EXPECT_NE(pass.summary, "");
    std::vector<std::string> defaults;
    defaults.reserve(pass.options.size());
    for (const PassOption &option : pass.options)
      defaults.push_back(option.defaultValue);
    EXPECT_EQ(pipelineFor(pass, defaults), pass.name);
    if (pass.name == "quant-lift-ops")
      continue;
    for (size_t step = 0; step < (pass.name == "calibrate" ? 3 : 5); ++step) {
      SCOPED_TRACE(formatted("{0} after step {1}", pass.name, step));
      Session fresh(detector);
      fresh.setSamples({digits});
      while (fresh.state().current < step)
        fresh.step();
      fresh.runPasses(pass.name);
      fresh.exportModel(folder / "out.tflite");
      EXPECT_GE(Session(folder / "out.tflite").state().snapshot->totals.ops, 13);
    }
  }
}

TEST_F(SessionTest, OptionValuesAreQuoted) {
  std::filesystem::copy(digits, folder / "my {odd}, 'name'.npz");
  Session fresh(detector);
  fresh.runPasses(pipelineFor("calibrate", {{"data", folder / "my {odd}, 'name'.npz"}}));
  EXPECT_GT(fresh.state().snapshot->totals.added, 0);
}

TEST_F(SessionTest, AFailedExportLeavesTheTarget) {
  Session foreign(
      folder.write("foreign.mlir", R"(func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %y = "tfl.add"(%x, %x) <{colour = "red"}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    return %y : tensor<2xf32>
  })"));
  const auto target = folder.write("target.tflite", "old");
  EXPECT_THAT([&] { foreign.exportModel(target); },
              failsWith("target.tflite: ADD cannot be exported: AddOptions has no field 'colour'"));
  EXPECT_EQ(contentsOf(target), "old");
}

TEST_F(SessionTest, LossesNeedConsent) {
  Session newer(folder.write("newer.mlir", R"(module attributes {tfl.losses = ["a new field"]} {
    func.func @main() { return }
  })"));
  EXPECT_THAT(newer.state().exportLosses, ElementsAre("a new field"));
  EXPECT_THAT([&] { newer.exportModel(folder / "out.tflite"); },
              failsWith("would lack a new field"));
  EXPECT_FALSE(exists(folder / "out.tflite"));
  newer.exportModel(folder / "out.tflite", /*acceptLosses=*/true);
  EXPECT_TRUE(exists(folder / "out.tflite"));
}

} // namespace
} // namespace quantlens::session
