#include "core/session/Project.h"
#include "core/session/ExportRequest.h"
#include "core/session/SessionFile.h"
#include "core/snapshot/ExportSummary.h"
#include "tests/testing/Testing.h"

namespace quantlens::session {
namespace {
namespace fs = std::filesystem;
using recipe::Precision;
using testing::contentsOf;
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const auto builtIn = testing::sourcePath("resources/samples");
const recipe::Rule wideConcat{
    .match = recipe::Rule::Match::OpType, .text = "CONCATENATION", .precision = Precision::Int16};

class ProjectTest : public ::testing::Test {
protected:
  ProjectTest() {
    fs::create_directory(folder / "work");
    fs::copy(builtIn / "digits_detector.tflite", model);
    fs::copy(builtIn / "digits.npz", digits);
    project = std::make_unique<Project>(model, Job());
    session().setSamples({digits});
  }

  Session &session() { return project->session(); }

  std::string exported(Session &from) {
    from.exportModel(folder / "out.tflite");
    return contentsOf(folder / "out.tflite");
  }

  static std::vector<std::string> titlesOf(Session &of) {
    std::vector<std::string> titles;
    for (const Step &step : of.state().steps)
      titles.push_back(step.hasRun ? step.title : "(" + step.title + ")");
    return titles;
  }

  static auto nodesOf(Session &of) {
    std::vector<std::pair<snapshot::NodeId, snapshot::Change>> nodes;
    for (const snapshot::Node &node : of.state().snapshot->graphs[0].nodes)
      nodes.emplace_back(node.id, node.change);
    return nodes;
  }

  void reopen() {
    project = std::make_unique<Project>(readSession(file), Job());
    project->cameFrom(file);
  }

  /// From a copy of its folder: the same place, the same bytes at each step, and the same future.
  void expectSameAfterReopening() {
    project->save(file, {});
    fs::rename(folder / "work", folder / "moved");
    Project again(readSession(folder / "moved/a.qlens"), {});
    fs::copy(folder / "moved", folder / "work");
    EXPECT_THAT(again.remarks(), IsEmpty());
    Session &other = again.session();
    ASSERT_EQ(titlesOf(other), titlesOf(session()));
    EXPECT_EQ(other.state().current, session().state().current);
    EXPECT_EQ(other.state().recipe, session().state().recipe);
    EXPECT_EQ(nodesOf(other), nodesOf(session()));
    for (const auto [index, step] : llvm::enumerate(other.state().steps)) {
      if (!step.hasRun)
        break;
      other.goTo(index);
      session().goTo(index);
      EXPECT_TRUE(exported(other) == exported(session())) << step.title;
      EXPECT_EQ(nodesOf(other), nodesOf(session())) << step.title;
    }
    for (Session *each : {&other, &session()}) {
      each->edit({{.match = recipe::Rule::Match::OpType, .text = "CONV_2D", .perAxis = false}}, "");
      if (!each->state().samples.empty())
        each->run();
    }
    EXPECT_TRUE(exported(other) == exported(session()));
  }

  testing::ScratchFolder folder;
  const fs::path model = folder / "work/model.tflite";
  const fs::path digits = folder / "work/digits.npz";
  const fs::path file = folder / "work/a.qlens";
  std::unique_ptr<Project> project;
};

TEST_F(ProjectTest, StagesAndThePlaceInsideOneReopen) {
  session().setRecipe({.io = recipe::IoType::Int8, .ranges = recipe::RangeMethod::Percentile});
  session().run();
  session().goTo(2);
  session().seek(5);
  expectSameAfterReopening();
  reopen();
  EXPECT_EQ(session().state().inside->position, 5);
}

TEST_F(ProjectTest, PassesFixesAndEditsReopenInOrder) {
  session().step();
  session().step();
  session().runPasses("tfl-quantize{ops-blocklist=add}");
  session().run();
  session().applyFix(
      {.title = "Integer ports", .pipeline = "tfl-post-quantize{emit-quant-adaptor-ops=false}"});
  session().edit({wideConcat}, "Widen");
  expectSameAfterReopening();
}

TEST_F(ProjectTest, ARepairReopensAsAStage) {
  session().run();
  session().applyFix(session().check({}).found.at(0).fixes.at(0));
  ASSERT_EQ(session().state().recipe.repairs.size(), 1);
  EXPECT_FALSE(session().work().isTrivial());
  expectSameAfterReopening();
}

TEST_F(ProjectTest, EditsOfAFileThatCameQuantizedReopen) {
  session().run();
  session().exportModel(folder / "work/int8.tflite");
  project = std::make_unique<Project>(folder / "work/int8.tflite", Job());
  session().setReference(model);
  session().edit({wideConcat}, "Widen");
  expectSameAfterReopening();
  reopen();
  EXPECT_TRUE(fs::equivalent(session().state().reference, model));
}

TEST_F(ProjectTest, ATuningReopensWithItsReport) {
  session().setSamples({.randomCount = 8});
  const snapshot::Tuning tuning = session().tune({.sqnrDb = 55});
  ASSERT_FALSE(tuning.rules.empty());
  expectSameAfterReopening();
  reopen();
  EXPECT_EQ(session().state().tuning->rules, tuning.rules);
  EXPECT_EQ(session().state().tuning->curve.back().sqnrDb, tuning.curve.back().sqnrDb);
}

TEST_F(ProjectTest, ACancelledTuningReopensButNotOnAnotherModel) {
  const std::stop_source stop;
  const Job job(stop.get_token(), [&](std::string_view activity, size_t, size_t) {
    if (activity == "Equalising channels" || activity == "Refitting weights")
      stop.request_stop();
  });
  ASSERT_TRUE(session().tune({}, job).wasCancelled);
  expectSameAfterReopening();

  fs::copy(builtIn / "digits_cnn.tflite", model, fs::copy_options::overwrite_existing);
  reopen();
  EXPECT_THAT(project->remarks(), ElementsAre(HasSubstr("has changed"), HasSubstr("Tune again")));
  Session plain(model);
  plain.setSamples({digits});
  plain.run();
  EXPECT_TRUE(exported(session()) == exported(plain));
  EXPECT_EQ(project->file(), "");
}

TEST_F(ProjectTest, MissingSamplesAreToldAndTheFileIsNotSavedOver) {
  session().edit({wideConcat}, "Widen");
  session().run();
  project->save(file, {});
  fs::remove(digits);
  reopen();
  EXPECT_THAT(project->remarks(), ElementsAre(HasSubstr("digits.npz"), HasSubstr("'calibrate'")));
  EXPECT_THAT(session().state().recipe.rules, ElementsAre(wideConcat));
  EXPECT_EQ(project->file(), "");
}

TEST_F(ProjectTest, ASessionThatIsMovedAloneStillFindsItsFiles) {
  project->save(file, {});
  fs::rename(file, folder / "a.qlens");
  EXPECT_TRUE(fs::equivalent(readSession(folder / "a.qlens").samples.path, digits));
}

TEST_F(ProjectTest, WorkIsUnsavedUntilASaveOrAnExportHoldsIt) {
  session().run();
  EXPECT_FALSE(project->hasUnsavedWork());
  session().edit({wideConcat}, "Widen");
  const fs::path autosave = folder / "auto.qlens";
  project->autosave(autosave, {});
  EXPECT_THAT(readSession(autosave).recipe.rules, ElementsAre(wideConcat));
  session().goTo(0);
  project->exportModel({folder / "out.tflite"}, {});
  EXPECT_TRUE(project->hasUnsavedWork());
  session().run();
  project->exportModel({folder / "out.tflite"}, {});
  project->autosave(autosave, {});
  EXPECT_FALSE(fs::exists(autosave));

  project->save(file, {});
  session().undo();
  EXPECT_TRUE(project->hasUnsavedWork());
  session().redo();
  EXPECT_FALSE(project->hasUnsavedWork());
}

TEST_F(ProjectTest, SampleOptionsAndFiguresWithoutEndAreKept) {
  SavedSession saved{.model = model, .importOptions = {{"a"}, {"b:1"}, {{-1, 3}, {}}, "key"}};
  saved.samples = {.bySignature = {{"other", fs::canonical(digits)}},
                   .normalisation = {{{0.1F, 2, 3}, {4, 5, 127.5}, true}}};
  saved.steps = {{.tuned = TunedModel{.report = {.sqnrDb = INFINITY}}}};
  writeSession(saved, file);
  const SavedSession read = readSession(file);
  EXPECT_EQ(read.importOptions, saved.importOptions);
  EXPECT_EQ(read.samples, saved.samples);
  EXPECT_EQ(read.steps.at(0).tuned->report.sqnrDb, INFINITY);
}

TEST_F(ProjectTest, BadFilesAndNamesGetAMessage) {
  const std::string start = R"({"format": "quantlens-session", "version": )";
  const std::string sound = start + R"(1, "model": {"path": "m"}, )";
  for (const auto &[text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "bad.qlens: this is not valid JSON"},
           {R"({"version": 1})", "this is not a session"},
           {start + R"(2, "novelty": 1})", "version 2, which needs a newer QuantLens"},
           {start + "1}", "'model' is missing"},
           {sound + R"("curent": 1})", "'curent' is none of"},
           {sound + R"("current": 1})", "there is no step 1"},
           {sound + R"("current": -1})", "current: -1 is out of range"},
           {sound + R"("steps": [{"title": 3}]})", "steps: item 1: title: it must be a string"}})
    EXPECT_THAT([&] { readSession(folder.write("bad.qlens", text)); }, failsWith(message));
  EXPECT_THAT([&] { project->save(model, {}); }, failsWith("must end in .qlens"));
  EXPECT_THAT([&] { writeSession({.model = folder / "\xff"}, file); }, failsWith("not UTF-8"));
  EXPECT_FALSE(fs::exists(file));
}

// Users have such files, so these are never written anew.
TEST_F(ProjectTest, AFileOfVersion1Opens) {
  const fs::path kept = testing::sourcePath("tests/session/version1");
  const SavedSession saved = readSession(kept / "tuned.qlens");
  Project old(saved, {});
  EXPECT_THAT(old.remarks(), IsEmpty());
  EXPECT_THAT(titlesOf(old.session()), ElementsAre("import", "tune", "rules", "prepare-quantize",
                                                   "quantize", "post-quantize", "Integer ports"));
  EXPECT_EQ(saved.view.target.kind, snapshot::Target::Kind::TfliteMicro);
  EXPECT_TRUE(exported(old.session()) == contentsOf(kept / "export.tflite"));
}

} // namespace
} // namespace quantlens::session
