#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Findings.h"
#include "core/snapshot/Tuning.h"
#include "tests/testing/Testing.h"

namespace quantlens::session {
namespace {
using namespace snapshot;
using recipe::Recipe;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;

const auto samples = testing::sourcePath("resources/samples");
const std::string mismatch = "concat-range-mismatch";
const Target accelerator{Target::Kind::IntegerAccelerator};

Finding findingOf(Session &session, const std::string &reason, const Target &target = {}) {
  for (const Finding &finding : session.check(target).found)
    if (finding.id == reason || finding.reason == reason)
      return finding;
  fail("there is no finding {0}", reason);
}

double accuracyOf(Session &session) {
  return session.compare(Detail::Outputs)->quantizedAccuracy.value();
}

class KeptFixesTest : public ::testing::Test {
protected:
  KeptFixesTest() {
    session.setSamples({samples / "digits.npz"});
    session.run();
  }

  void fix(size_t index = 0) { session.applyFix(findingOf(session, mismatch).fixes.at(index)); }

  std::string bytesOf(Session &source) {
    source.exportModel(folder / "out.tflite");
    return testing::contentsOf(folder / "out.tflite");
  }

  void expectTheRecipeToReplay() {
    recipe::writeRecipe(session.state().recipe, folder / "recipe.json");
    Session replay(samples / "digits_detector.tflite");
    replay.setRecipe(recipe::readRecipe(folder / "recipe.json"));
    replay.setSamples({samples / "digits.npz"});
    replay.run();
    EXPECT_EQ(bytesOf(replay), bytesOf(session));
    EXPECT_THAT(session.state().stepsOutsideRecipe, IsEmpty());
  }

  void change(const std::function<void(Recipe &)> &edit) {
    Recipe recipe = session.state().recipe;
    edit(recipe);
    session.setRecipe(recipe);
    session.run();
  }

  testing::ScratchFolder folder;
  Session session{samples / "digits_detector.tflite"};
};

TEST_F(KeptFixesTest, ASavedRecipeReplaysEveryKindOfFix) {
  for (const size_t index : {0, 1}) {
    fix(index);
    expectTheRecipeToReplay();
    for (const char *reason : {"per-axis-fc", "io-type"}) {
      session.applyFix(findingOf(session, reason, accelerator).fixes.at(0));
      expectTheRecipeToReplay();
    }
    EXPECT_THAT(session.state().recipe.repairs, SizeIs(1));
    EXPECT_EQ(session.state().recipe.io, recipe::IoType::Int8);
    change([](Recipe &recipe) { recipe = {}; });
  }
}

TEST_F(KeptFixesTest, AFixOutlastsOtherChoicesAndSamplesUntilItIsRemoved) {
  fix();
  EXPECT_EQ(describe(session.state().recipe.repairs.at(0)), "'detection': concatenate in float");
  change([](Recipe &recipe) { recipe.ranges = recipe::RangeMethod::Percentile; });
  EXPECT_GT(accuracyOf(session), 0.95);
  session.setSamples({samples / "digits.npz"});
  session.run();
  EXPECT_GT(accuracyOf(session), 0.95);
  change([](Recipe &recipe) { recipe.io = recipe::IoType::UInt8; });
  EXPECT_GT(accuracyOf(session), 0.95);
  EXPECT_THAT(session.state().steps.back().warnings,
              Contains(Field(&Warning::message, HasSubstr("'detection' stays float"))));
  change([](Recipe &recipe) { recipe.repairs.clear(); });
  EXPECT_LT(accuracyOf(session), 0.2);
}

TEST_F(KeptFixesTest, AFixFromAnEarlierStepIsNotAddedTwice) {
  const size_t unfixed = session.state().current;
  fix();
  session.goTo(unfixed);
  fix();
  EXPECT_THAT(session.state().recipe.repairs, SizeIs(1));
  EXPECT_EQ(session.state().current, unfixed + 1);
}

TEST_F(KeptFixesTest, TuningSaysWhatIsRuinedAndMeasuresWithTheFix) {
  EXPECT_THAT(session.tune({}).damage,
              AllOf(HasSubstr("accuracy is"), HasSubstr("slice 0 to 9"), HasSubstr(mismatch)));
  EXPECT_THAT(session.state().tuning->damage, HasSubstr(mismatch));
  session.undo();
  for (const size_t index : {0, 1}) {
    fix(index);
    const Tuning tuning = session.tune({});
    EXPECT_LT(tuning.accuracyDrop.value(), 3);
    EXPECT_THAT(tuning.damage, IsEmpty());
    EXPECT_EQ(session.compare(Detail::Outputs)->outputs.size(), index + 1);
    EXPECT_THAT(session.state().stepsOutsideRecipe, ElementsAre("tune"));
    session.undo();
    session.undo();
  }
}

TEST_F(KeptFixesTest, ARepairThatNamesNothingIsAnError) {
  auto failsWith = [&](const recipe::Repair &repair, const char *words) {
    EXPECT_THAT([&] { change([&](Recipe &recipe) { recipe.repairs = {repair}; }); },
                ThrowsMessage<Error>(HasSubstr(words)));
  };
  failsWith({"tfl-split-output", {"detektion"}}, "no tensor 'detektion'; the nearest name is");
  failsWith({"tfl-split-outputs"}, "there is no repair 'tfl-split-outputs'");
  failsWith({"tfl-pin-shapes", {"detection"}}, "takes no tensors");
}

TEST_F(KeptFixesTest, APassRunByHandIsNamedAsLeftOutAndIsNotTakenForARepair) {
  session.runPasses("tfl-concatenate-in-float{ops=999999}");
  fix();
  EXPECT_GT(accuracyOf(session), 0.95);
  EXPECT_THAT(recipe::describeOmissions(session.state().stepsOutsideRecipe),
              HasSubstr("the step 'tfl-concatenate-in-float'"));
}

TEST_F(KeptFixesTest, AFixOfTheFloatModelRunsBeforeQuantizing) {
  session.goTo(0);
  session.applyFix(
      {.title = "Pin", .pipeline = "tfl-pin-shapes", .repair = recipe::Repair{"tfl-pin-shapes"}});
  EXPECT_EQ(session.state().current, 1);
  EXPECT_EQ(session.state().steps.at(2).title, "calibrate");
  session.run();
  fix();
  session.applyFix(findingOf(session, "per-axis-fc", accelerator).fixes.at(0));
  expectTheRecipeToReplay();
  EXPECT_GT(accuracyOf(session), 0.95);
}

TEST_F(KeptFixesTest, TheCauseIsListedFirst) {
  session.compare(Detail::Layers);
  const std::vector<Finding> found = session.check({}).found;
  EXPECT_EQ(found.at(0).id, mismatch);
  EXPECT_THAT(found.at(1).message, HasSubstr("slice 0 to 9"));
}

TEST_F(KeptFixesTest, AQuantizedFileHasNoStagesAndRefusesAFixThatDoesNothing) {
  fix();
  bytesOf(session);
  Session file(folder / "out.tflite");
  EXPECT_THAT(file.state().steps, SizeIs(1));
  EXPECT_THAT(findingOf(file, "float-ops").fixes, IsEmpty());
  const Fix inVain{.title = "Run it in int8",
                   .rules = {{.text = "detection", .precision = recipe::Precision::Int8}}};
  EXPECT_THAT([&] { file.applyFix(inVain); },
              ThrowsMessage<Error>(HasSubstr("'Run it in int8' would change nothing")));
  EXPECT_THAT(file.state().steps, SizeIs(1));
}

TEST(FloatOpChecksTest, AFloatOpsStoredResultIsChecked) {
  Session session(samples / "digits_cnn.tflite");
  session.setSamples({samples / "digits.npz"});
  session.run();
  session.edit({{.match = recipe::Rule::Match::OpType,
                 .text = "DEPTHWISE_CONV_2D",
                 .precision = recipe::Precision::Float,
                 .range = quant::Range{0, 1.8}}},
               "Clip");
  const double clipped = session.compare(Detail::Layers)->outputSqnrDb.value();
  const Finding finding = session.check({}).found.at(0);
  EXPECT_EQ(finding.severity, Severity::Warning);
  EXPECT_EQ(finding.op, "DEPTHWISE_CONV_2D");
  session.applyFix(finding.fixes.at(0));
  EXPECT_GT(session.compare(Detail::Layers)->outputSqnrDb, clipped);
  EXPECT_THAT(session.check({}).found, Each(Field(&Finding::severity, Severity::Note)));
}

} // namespace
} // namespace quantlens::session
