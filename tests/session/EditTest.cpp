#include "core/recipe/RecipeFile.h"
#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <algorithm>
#include <map>

namespace quantlens::session {
namespace {
using recipe::Rule;
using snapshot::Node;
using snapshot::Precision;
using testing::contentsOf;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::HasSubstr;
using Chosen = recipe::Precision;

const auto cnn = testing::sourcePath("resources/samples/digits_cnn.tflite");
const auto digits = testing::sourcePath("resources/samples/digits.npz");

class EditTest : public ::testing::Test {
protected:
  EditTest() {
    session->setSamples({digits});
    session->run();
  }

  /// Goes on with the export, as if it had been quantized elsewhere.
  void reopen() {
    session->exportModel(folder / "theirs.tflite");
    session = std::make_unique<Session>(folder / "theirs.tflite");
  }

  std::string exported() {
    session->exportModel(folder / "out.tflite");
    return contentsOf(folder / "out.tflite");
  }

  std::vector<std::string> titles() {
    std::vector<std::string> result;
    for (const Step &step : session->state().steps)
      result.push_back(step.hasRun ? step.title : "(" + step.title + ")");
    return result;
  }

  const snapshot::Graph &graph() { return session->state().snapshot->graphs.front(); }
  const Node &node(std::string_view name) {
    return *std::ranges::find(graph().nodes, name, &Node::name);
  }
  const Node &first(std::string_view type) {
    return *std::ranges::find(graph().nodes, type, &Node::type);
  }
  const snapshot::Tensor &operand(const Node &op, size_t index) {
    return graph().tensors[op.inputs[index].tensor];
  }
  quant::Params paramsOf(std::string_view name) {
    return *graph().tensors[node(name).outputs[0]].params;
  }

  void expectRangeSpreads() {
    session->edit({{.text = "pool/max_pool_2d", .range = quant::Range{-1, 1.55}}}, "Clip");
    EXPECT_NEAR(paramsOf("pool/max_pool_2d").scales[0], 0.01, 1e-8);
    EXPECT_EQ(paramsOf("residual/add"), paramsOf("pool/max_pool_2d"));
    const snapshot::Index pooled = node("pool/max_pool_2d").outputs[0];
    const Node &head = graph().nodes[graph().tensors[pooled].consumers[0]];
    EXPECT_NEAR(operand(head, 2).params->scales[0] / operand(head, 1).params->scales[0], 0.01,
                1e-7);
    const snapshot::Cause source = session->why(0, pooled).back();
    EXPECT_EQ(source.kind, snapshot::Cause::Kind::UserChoice);
    EXPECT_THAT(source.text, HasSubstr("'pool/max_pool_2d': range -1 to 1.55"));
  }

  void expectOpsWiden() {
    session->edit({{Rule::Match::OpType, "ADD", Chosen::Int16},
                   {Rule::Match::OpType, "conv_2d", Chosen::Int16},
                   {Rule::Match::OpType, "SOFTMAX", Chosen::Float}},
                  "Widen");
    EXPECT_EQ(first("CONV_2D").precision, Precision::Int16);
    EXPECT_EQ(operand(first("CONV_2D"), 1).type, ElementType::Int8);
    EXPECT_EQ(operand(first("CONV_2D"), 2).type, ElementType::Int64);
    EXPECT_EQ(first("MAX_POOL_2D").precision, Precision::Int16) << "it follows its neighbours";
    EXPECT_EQ(first("FULLY_CONNECTED").precision, Precision::Int8);
    EXPECT_EQ(first("SOFTMAX").precision, Precision::Float32);
    EXPECT_EQ(graph().nodes[operand(first("OUTPUT"), 0).producer].type, "SOFTMAX");
    EXPECT_EQ(first("OUTPUT").name, Session(cnn).state().snapshot->graphs[0].nodes.back().name);
  }

  testing::ScratchFolder folder;
  std::unique_ptr<Session> session = std::make_unique<Session>(cnn);
};

TEST_F(EditTest, RememberedResultsChangeNoFigure) {
  Session remembering(cnn);
  remembering.rememberResults();
  remembering.setSamples({digits});
  remembering.run();
  const auto figuresOf = [](Session &each) {
    each.measureSteps();
    std::vector<double> figures;
    for (const Step &step : each.state().steps)
      figures.push_back(step.outputSqnrDb.value_or(0));
    return figures;
  };
  const std::vector<Rule> edits{
      {Rule::Match::OpType, "SOFTMAX", Chosen::Float},
      {.match = Rule::Match::OpType, .text = "FULLY_CONNECTED", .range = quant::Range{-9, 9}},
      {.match = Rule::Match::OpType, .text = "FULLY_CONNECTED", .range = quant::Range{-9, 9.5}},
      {.match = Rule::Match::OpType, .text = "CONV_2D", .perAxis = false},
      {Rule::Match::OpType, "CONV_2D", Chosen::Int16}};
  for (const Rule &rule : edits) {
    for (Session *each : {session.get(), &remembering})
      each->edit({rule}, "Edit");
    EXPECT_THAT(figuresOf(remembering),
                ::testing::Pointwise(::testing::DoubleNear(1e-9), figuresOf(*session)));
  }
}

TEST_F(EditTest, ARangeHoldsForItsSameScaleGroupAndTheBiasFollows) {
  expectRangeSpreads();
  EXPECT_THAT(titles(), ElementsAre("import", "calibrate", "rules", "prepare-quantize", "quantize",
                                    "post-quantize"));
}

TEST_F(EditTest, ARangeHoldsInAFileQuantizedElsewhere) {
  reopen();
  expectRangeSpreads();
  EXPECT_THAT(titles(), ElementsAre("import", "rules"));
}

TEST_F(EditTest, OpsWiden) {
  expectOpsWiden();
}

TEST_F(EditTest, OpsWidenInAFileQuantizedElsewhere) {
  reopen();
  expectOpsWiden();
}

TEST_F(EditTest, IntegerInputsAndOutputsKeepTheirTypeBesideWiderOps) {
  for (const Chosen precision : {Chosen::Int16, Chosen::Float}) {
    session->setRecipe(
        {.io = recipe::IoType::UInt8, .rules = {{Rule::Match::Pattern, "*", precision}}});
    session->run();
    EXPECT_EQ(first("INPUT").precision, Precision::UInt8);
    EXPECT_EQ(first("OUTPUT").precision, Precision::UInt8);
    EXPECT_NE(first("CONV_2D").precision, Precision::Int8);
  }
  EXPECT_EQ(std::ranges::count(graph().nodes, "QUANTIZE", &Node::type), 1);
}

TEST_F(EditTest, EachSmallStepOfAnEditCanBeReplayed) {
  for (const bool cameQuantized : {false, true}) {
    if (cameQuantized)
      reopen();
    session->edit({{Rule::Match::OpType, "CONV_2D", cameQuantized ? Chosen::Float : Chosen::Int16},
                   {.text = "residual/add", .range = quant::Range{-3, 3.0 + cameQuantized}}},
                  "");
    session->goTo(cameQuantized ? 1 : 2);
    const std::string whole = exported();
    const size_t count = session->state().steps[session->state().current].smallStepCount;
    ASSERT_GT(count, 3);
    for (size_t position = 1; position <= count; ++position) {
      session->seek(position);
      EXPECT_TRUE(position < count ? !exported().empty() : exported() == whole);
    }
    session->run();
  }
}

TEST_F(EditTest, AnEditDoesNotCalibrateAgainAndReplaysTheUsersPasses) {
  session->goTo(2);
  session->runPasses("tfl-quantize{ops-blocklist=add}");
  session->run();
  session->goTo(3);
  bool hasCalibrated = false;
  const Job job({}, [&](std::string_view activity, size_t, size_t) {
    hasCalibrated |= activity.find("alibrat") != std::string_view::npos;
  });
  session->edit({{.text = "#" + std::to_string(first("CONV_2D").id), .perAxis = false}}, "", job);
  EXPECT_FALSE(hasCalibrated);
  EXPECT_EQ(session->state().steps[session->state().current].title, "tfl-quantize");
  EXPECT_EQ(first("ADD").precision, Precision::Float32);
  EXPECT_EQ(operand(first("CONV_2D"), 1).params->scales.size(), 1);
  EXPECT_EQ(session->state().recipe.rules.at(0).text, first("CONV_2D").name);
}

TEST_F(EditTest, UndoAndRedoBringBackEveryByte) {
  std::vector<std::string> files = {exported()};
  session->edit({{Rule::Match::Pattern, "res*/add", Chosen::Float}}, "Keep float");
  files.push_back(exported());
  session->edit({{Rule::Match::Pattern, "res*/add", Chosen::Int16}}, "Widen");
  files.push_back(exported());
  EXPECT_EQ(session->state().recipe.rules.size(), 1);
  session->setRecipe({.mode = recipe::Mode::Dynamic});
  session->run();
  files.push_back(exported());
  for (size_t index = files.size() - 1; index-- > 0;) {
    session->undo();
    EXPECT_TRUE(exported() == files[index] && files[index] != files[index + 1]) << index;
  }
  EXPECT_EQ(session->state().undoTitle, "");
  EXPECT_EQ(session->state().redoTitle, "Keep float");
  for (size_t index = 1; index < files.size(); ++index) {
    session->redo();
    EXPECT_TRUE(exported() == files[index]) << index;
  }
  session->undo();
  session->runPasses("cse");
  EXPECT_EQ(session->state().redoTitle, "");
}

TEST_F(EditTest, AFailedOrCancelledEditLeavesAll) {
  const State before = session->state();
  EXPECT_THAT([&] { session->edit({{.text = "residual/ad", .precision = Chosen::Float}}, ""); },
              failsWith("matches no tensor; the nearest name is 'residual/add'"));
  EXPECT_THAT(
      [&] { session->edit({{Rule::Match::OpType, "SOFTMAX", {}, quant::Range{0, 2}}}, ""); },
      failsWith("the kernel of SOFTMAX"));
  std::stop_source stop;
  const Job job(stop.get_token(), [&](std::string_view activity, size_t, size_t) {
    if (activity == "Running quantize")
      stop.request_stop();
  });
  EXPECT_THROW(session->edit({{.text = "residual/add", .precision = Chosen::Float}}, "", job),
               Cancelled);
  const State after = session->state();
  EXPECT_EQ(after.snapshot, before.snapshot);
  EXPECT_EQ(after.recipe, before.recipe);
  EXPECT_EQ(after.steps.size(), before.steps.size());
  EXPECT_EQ(after.undoTitle, "");
}

TEST_F(EditTest, ASavedRecipeReplaysTheEdits) {
  for (const bool cameQuantized : {false, true}) {
    if (cameQuantized)
      reopen();
    session->edit({{.text = "residual/add", .range = quant::Range{-2, 1.0 / 3 + cameQuantized}}},
                  "");
    session->edit({{Rule::Match::OpType, "CONV_2D", {}, {}, cameQuantized}}, "");
    recipe::writeRecipe(session->state().recipe, folder / "recipe.json");
    Session again(session->state().model);
    again.setRecipe(recipe::readRecipe(folder / "recipe.json"));
    if (!cameQuantized)
      again.setSamples({digits});
    again.run();
    again.exportModel(folder / "again.tflite");
    EXPECT_TRUE(contentsOf(folder / "again.tflite") == exported());
  }
}

TEST_F(EditTest, TakingAnEditOfAQuantizedFileBackByAnotherLosesNothing) {
  reopen();
  const std::string original = exported();
  session->edit({{Rule::Match::Pattern, "*", Chosen::Float}}, "");
  EXPECT_EQ(first("CONV_2D").precision, Precision::Float32);
  session->edit({{Rule::Match::Pattern, "*", Chosen::Int8}}, "");
  EXPECT_TRUE(exported() == original);
}

TEST_F(EditTest, ModesWithoutActivationsNeedNoSamples) {
  using enum recipe::Mode;
  const std::map<recipe::Mode, Precision> precisions = {
      {Dynamic, Precision::Hybrid}, {WeightOnly, Precision::Float32}, {Fp16, Precision::Float32}};
  for (const auto &[mode, precision] : precisions) {
    session = std::make_unique<Session>(cnn);
    const uint64_t floatBytes = session->state().snapshot->totals.constantBytes;
    session->setRecipe({.mode = mode});
    EXPECT_FALSE(session->state().needsSamples);
    session->run();
    EXPECT_LT(session->state().snapshot->totals.constantBytes, floatBytes * 0.8);
    EXPECT_TRUE(std::ranges::count(graph().nodes, precision, &Node::precision));
  }
}

} // namespace
} // namespace quantlens::session
