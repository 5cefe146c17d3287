#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Tuning.h"
#include "tests/testing/Testing.h"

namespace quantlens::session {
namespace {
using namespace ::testing;
using snapshot::Tuning;
using testing::failsWith;

const auto detector = testing::sourcePath("resources/samples/digits_detector.tflite");
const auto classifier = testing::sourcePath("resources/samples/digits_cnn.tflite");
const auto digits = testing::sourcePath("resources/samples/digits.npz");

class Tune : public Test {
protected:
  explicit Tune(const std::filesystem::path &model = classifier) : session(model) {
    session.setSamples({digits});
  }

  std::shared_ptr<const snapshot::Comparison> compared() {
    return session.compare(snapshot::Detail::Outputs);
  }

  std::string exported() {
    session.exportModel(folder / "out.tflite");
    return testing::contentsOf(folder / "out.tflite");
  }

  /// Asks for a stop at the first report of that activity.
  Job stoppingAt(std::string activity) {
    return {stop.get_token(),
            [this, activity = std::move(activity)](std::string_view now, size_t, size_t) {
              if (now == activity)
                stop.request_stop();
            }};
  }

  testing::ScratchFolder folder;
  std::stop_source stop;
  Session session;
};

class TuneADetector : public Tune {
protected:
  TuneADetector() : Tune(detector) {}
};

TEST_F(TuneADetector, GivesAMoreAccurateInt8Model) {
  session.run();
  const double plain = *compared()->outputSqnrDb;
  const size_t ops = session.state().snapshot->totals.ops;
  const Tuning tuning = session.tune({});
  EXPECT_GT(compared()->outputSqnrDb, plain + 3);
  EXPECT_GT(tuning.sqnrDb, tuning.startSqnrDb);
  EXPECT_EQ(tuning.int8MacShare, 1);
  EXPECT_EQ(tuning.fittedSampleCount + tuning.heldOutSampleCount, 200U);

  const State state = session.state();
  EXPECT_EQ(state.steps[1].title, "tune");
  EXPECT_EQ(state.current + 1, state.steps.size());
  EXPECT_EQ(state.snapshot->totals.ops, ops);
  EXPECT_THAT(state.recipe.rules, IsEmpty());
  ASSERT_NE(state.tuning, nullptr);
  EXPECT_EQ(state.tuning->sqnrDb, tuning.sqnrDb);
}

TEST_F(Tune, RepeatsExactlyAndIsUndoneInOneGo) {
  session.run();
  const std::string plain = exported();
  session.tune({});
  const std::string tuned = exported();
  EXPECT_NE(tuned, plain);
  session.undo();
  EXPECT_EQ(exported(), plain);
  EXPECT_EQ(session.state().tuning, nullptr);
  session.redo();
  EXPECT_EQ(exported(), tuned);

  EXPECT_THAT(session.tune({.sqnrDb = 55}).rules, Not(IsEmpty()));
  session.tune({});
  EXPECT_EQ(exported(), tuned) << "an earlier tuning's rules must go with it";
}

TEST_F(Tune, KeepsTheUsersRulesAndOutlastsEdits) {
  session.setRecipe(
      {.rules = {{recipe::Rule::Match::OpType, "FULLY_CONNECTED", recipe::Precision::Float}}});
  EXPECT_LT(session.tune({}).int8MacShare, 1);
  session.edit({{recipe::Rule::Match::OpType, "SOFTMAX", recipe::Precision::Float}}, "Edit");
  EXPECT_NE(session.state().tuning, nullptr);
  session.setSamples({.randomCount = 8});
  EXPECT_EQ(session.state().tuning, nullptr);
}

TEST_F(Tune, WidensUntilTheTargetHolds) {
  const Tuning tuning = session.tune({.sqnrDb = 52});
  EXPECT_TRUE(tuning.isGoalMet);
  EXPECT_GT(compared()->outputSqnrDb, 52);
  ASSERT_GE(tuning.curve.size(), 2U);
  EXPECT_EQ(tuning.curve.front().int8MacShare, 1);
  EXPECT_EQ(tuning.curve.back().int8MacShare, tuning.int8MacShare);
  EXPECT_EQ(session.state().recipe.rules, tuning.rules);
}

TEST_F(Tune, AnUnreachableTargetGivesTheBestModelFound) {
  const Tuning tuning = session.tune({.sqnrDb = 190});
  EXPECT_FALSE(tuning.isGoalMet);
  EXPECT_EQ(tuning.sqnrDb, std::ranges::max(tuning.curve, {}, &Tuning::Point::sqnrDb).sqnrDb);
  EXPECT_GT(tuning.sqnrDb, tuning.curve.front().sqnrDb + 6);
}

TEST_F(Tune, ACancelKeepsTheBestSoFar) {
  const Tuning tuning = session.tune({}, stoppingAt("Refitting weights"));
  EXPECT_TRUE(tuning.wasCancelled);
  EXPECT_THAT(tuning.stages, Contains(Field(&Tuning::Stage::wasKept, true)));
  EXPECT_EQ(tuning.stages.back().title.ends_with("ranges"), true);
  EXPECT_EQ(session.state().steps.back().hasRun, true);
  EXPECT_GT(compared()->outputSqnrDb, 30);
}

TEST_F(Tune, ACancelBeforeThereIsAModelChangesNothing) {
  EXPECT_THROW(session.tune({}, stoppingAt("Reading samples")), Cancelled);
  EXPECT_FALSE(session.state().steps[1].hasRun);
  EXPECT_EQ(session.state().undoTitle, "");
}

TEST_F(Tune, SaysWhatItLacks) {
  session.setSamples({.randomCount = 3});
  EXPECT_THAT([&] { session.tune({}); }, failsWith("at least 4 samples"));
  EXPECT_THAT([&] { session.tune({.maxAccuracyDrop = 1}); }, failsWith("needs labels"));
  session.run();
  exported();
  Session quantized(folder / "out.tflite");
  quantized.setSamples({digits});
  EXPECT_THAT([&] { quantized.tune({}); }, failsWith("quantized already"));
  session.setRecipe({.mode = recipe::Mode::Fp16});
  EXPECT_THAT([&] { session.sensitivity(); }, failsWith("rounds no activations"));
}

TEST_F(TuneADetector, TheBoxesDoNotHideTheScores) {
  // More than int16 gives beside the boxes.
  const Tuning tuning = session.tune({.sqnrDb = 40});
  ASSERT_THAT(tuning.outputs, SizeIs(2));
  EXPECT_THAT(tuning.outputs, Contains(Field(&Tuning::Output::startSqnrDb, Lt(3))));
  EXPECT_THAT(tuning.outputs, Each(Field(&Tuning::Output::sqnrDb, Ge(40))));
  EXPECT_GT(tuning.int8MacShare, 0.5);
  EXPECT_GT(compared()->quantizedAccuracy, 0.9);
}

TEST_F(TuneADetector, WidensUntilTheAccuracyHolds) {
  const Tuning tuning = session.tune({.maxAccuracyDrop = 1});
  EXPECT_TRUE(tuning.isGoalMet);
  const auto comparison = compared();
  EXPECT_LE(*comparison->referenceAccuracy - *comparison->quantizedAccuracy, 0.0101);
}

TEST_F(Tune, TheTopRegionRecoversAboutWhatSensitivitySays) {
  const snapshot::Sensitivity sensitivity = session.sensitivity();
  EXPECT_FALSE(session.state().steps[1].hasRun);
  session.run();
  EXPECT_NEAR(sensitivity.outputSqnrDb, *compared()->outputSqnrDb, 0.01);
  const snapshot::RegionSensitivity &top = sensitivity.regions.front();
  EXPECT_GE(top.recoveredDb, sensitivity.layers.front().recoveredDb);
  for (const snapshot::NodeId node : top.nodes)
    EXPECT_THAT(session.state().snapshot->graphs.front().nodes,
                Contains(Field(&snapshot::Node::id, node)));
  session.edit(top.rules, "Widen");
  EXPECT_NEAR(*compared()->outputSqnrDb - sensitivity.outputSqnrDb, top.recoveredDb, 2.5);
}

} // namespace
} // namespace quantlens::session
