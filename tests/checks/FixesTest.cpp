#include "core/session/Session.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Targets.h"
#include "core/snapshot/Tuning.h"
#include "tests/testing/Testing.h"

namespace quantlens::session {
namespace {
using namespace snapshot;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const auto samples = testing::sourcePath("resources/samples");
const std::string mismatch = "concat-range-mismatch";

Finding findingOf(Session &session, const std::string &id, const Target &target = {}) {
  const Findings findings = session.check(target);
  const auto found = std::ranges::find(findings.found, id, &Finding::id);
  if (found == findings.found.end())
    fail("there is no finding {0}", id);
  return *found;
}

std::vector<std::string> complaintsOf(Session &session) {
  std::vector<std::string> ids;
  for (const Finding &finding : session.check({}).found)
    if (finding.severity != Severity::Note)
      ids.push_back(finding.id);
  return ids;
}

class FixesTest : public ::testing::Test {
protected:
  FixesTest() { session.setSamples({samples / "digits.npz"}); }

  std::string exported() {
    session.exportModel(folder / "out.tflite");
    return testing::contentsOf(folder / "out.tflite");
  }

  testing::ScratchFolder folder;
  Session session{samples / "digits_detector.tflite"};
};

TEST(PipelineChecksTest, NoStepOfASoundModelRaisesAnAlarm) {
  Session session(samples / "digits_cnn.tflite");
  session.setSamples({samples / "digits.npz"});
  for (size_t step = 1; step < session.state().steps.size(); ++step) {
    EXPECT_THAT(complaintsOf(session), IsEmpty()) << step;
    session.stepInto();
    if (const std::optional<Inside> inside = session.state().inside) {
      session.seek(inside->steps->size() / 2);
      EXPECT_THAT(complaintsOf(session), IsEmpty()) << step;
      session.step();
    }
  }
  session.compare(Detail::Layers);
  EXPECT_THAT(complaintsOf(session), IsEmpty());
  EXPECT_THAT(session.check({}).notChecked, IsEmpty());
}

TEST(PipelineChecksTest, WhatTuningClipsIsNoWarning) {
  Session session(samples / "digits_cnn.tflite");
  session.setSamples({samples / "digits.npz"});
  session.tune({});
  ASSERT_THAT(session.compare(Detail::Layers)->layers,
              Contains(Field(&snapshot::LayerError::clippedShare, ::testing::Gt(0.01))));
  EXPECT_THAT(session.check({}).found, Each(Field(&Finding::severity, Severity::Note)));
}

TEST_F(FixesTest, DataChecksAreNotCheckedUntilTheModelHasRun) {
  session.run();
  EXPECT_THAT(session.check({}).notChecked,
              Contains(Field(&Findings::Skipped::id, "high-error-op")));
  session.compare(Detail::Layers);
  EXPECT_THAT(session.check({}).found,
              Contains(Field(&Finding::message, HasSubstr("slice 0 to 9"))));
}

TEST_F(FixesTest, APreviewMeasuresWhatTheFixThenDoes) {
  session.run();
  const std::string damaged = exported();
  const Finding finding = findingOf(session, mismatch);
  ASSERT_EQ(finding.fixes.size(), 2);
  for (const Fix &fix : finding.fixes) {
    const FixPreview preview = session.previewFix(finding, fix, {});
    EXPECT_EQ(exported(), damaged);
    EXPECT_EQ(preview.before.bytes, damaged.size());
    EXPECT_TRUE(preview.removesFinding);
    // 26 dB is a twentieth of the error.
    EXPECT_GT(preview.after.worstPartSqnrDb, preview.before.worstPartSqnrDb.value() + 26);

    session.applyFix(fix);
    EXPECT_EQ(session.state().steps.back().title, fix.title);
    EXPECT_EQ(exported().size(), preview.after.bytes);
    EXPECT_EQ(session.compare(Detail::Outputs)->outputSqnrDb, preview.after.outputSqnrDb);
    EXPECT_THAT(complaintsOf(session), Not(Contains(mismatch)));
    EXPECT_EQ(session.state().undoTitle, fix.title);
    session.undo();
    EXPECT_EQ(exported(), damaged);
  }
}

TEST_F(FixesTest, AFileQuantizedElsewhereIsSplitUnderItsOwnNames) {
  session.run();
  exported();
  Session foreign(folder / "out.tflite");
  EXPECT_THAT(foreign.fixAll({}), IsEmpty());
  foreign.applyFix(findingOf(foreign, mismatch).fixes.back());
  foreign.exportModel(folder / "split.tflite");
  std::vector<std::string> outputs;
  Session split(folder / "split.tflite");
  for (const Node &node : split.state().snapshot->graphs.front().nodes)
    if (node.kind == NodeKind::Output)
      outputs.push_back(node.name);
  EXPECT_THAT(outputs, ElementsAre("detection_0", "detection_1"));
}

TEST_F(FixesTest, ASliceThatWasRoundedEarlyGetsItsRangeBack) {
  const auto model = folder.write("heads.mlir", R"(
    !x = tensor<1x8x8x1xf32>
    func.func @main(%x: !x {tfl.tensors = #tfl.tensor<0, "x">}) -> tensor<1x8x8x2xf32> {
      %frame = "tfl.pseudo_const"() <{value = dense<600.0> : tensor<f32>}> : () -> tensor<f32>
      %scores = "tfl.mul"(%x, %x) {tfl.tensors = [#tfl.tensor<1, "scores">]} : (!x, !x) -> !x
      %boxes = "tfl.mul"(%x, %frame) {tfl.tensors = [#tfl.tensor<2, "boxes">]}
          : (!x, tensor<f32>) -> !x
      %y = "tfl.concatenation"(%scores, %boxes) <{axis = 3 : i32}>
          {tfl.tensors = [#tfl.tensor<3, "y">]} : (!x, !x) -> tensor<1x8x8x2xf32>
      return %y : tensor<1x8x8x2xf32>
    })");
  Session own(model);
  own.setSamples({samples / "digits.npz"});
  own.run();
  own.exportModel(folder / "heads.tflite");
  Session foreign(folder / "heads.tflite");
  EXPECT_THAT(complaintsOf(foreign), Not(Contains(mismatch)));
  foreign.setSamples({samples / "digits.npz"});
  foreign.compare(Detail::Layers);

  for (Session *each : {&own, &foreign}) {
    const Finding finding = findingOf(*each, mismatch);
    const FixPreview preview = each->previewFix(finding, finding.fixes.at(0), {});
    EXPECT_GT(preview.after.worstPartSqnrDb, preview.before.worstPartSqnrDb.value() + 26);
    each->applyFix(finding.fixes.at(0));
    EXPECT_EQ(each->compare(Detail::Layers)->outputSqnrDb, preview.after.outputSqnrDb);
    EXPECT_THAT(complaintsOf(*each), IsEmpty());
  }
}

TEST_F(FixesTest, AClampedMaskLetsTheScoresThrough) {
  const std::string fixedMask = R"(
      %mask = "tfl.pseudo_const"() <{value = dense<[[0.0, 0.0, 0.0, -1.0e9]]> : !x}> : () -> !x)";
  const std::string computedMask = R"(
      %limit = "tfl.pseudo_const"() <{value = dense<[[2.0, 2.0, 2.0, -2.0]]> : !x}> : () -> !x
      %deep = "tfl.pseudo_const"() <{value = dense<-1.0e4> : tensor<f32>}> : () -> tensor<f32>
      %isHidden = "tfl.greater"(%x, %limit) : (!x, !x) -> tensor<1x4xi1>
      %flags = "tfl.cast"(%isHidden) : (tensor<1x4xi1>) -> !x
      %mask = "tfl.mul"(%flags, %deep) : (!x, tensor<f32>) -> !x)";
  for (const std::string &mask : {fixedMask, computedMask}) {
    Session attention(folder.write("attention.mlir", R"(
      !x = tensor<1x4xf32>
      func.func @main(%x: !x) -> !x {)" + mask + R"(
        %a = "tfl.add"(%x, %mask) : (!x, !x) -> !x
        %p = "tfl.softmax"(%a) <{beta = 1.0 : f32}> : (!x) -> !x
        %scores = "tfl.mul"(%p, %x) : (!x, !x) -> !x
        %b = "tfl.add"(%mask, %scores) : (!x, !x) -> !x
        %y = "tfl.softmax"(%b) <{beta = 1.0 : f32}> : (!x) -> !x
        return %y : !x
      })"));
    attention.setSamples({.randomCount = 32});
    attention.run();
    const double before = attention.compare(Detail::Outputs)->outputSqnrDb.value();
    for (const Finding &finding : attention.check({}).found)
      if (finding.id == "swamped-operand")
        attention.applyFix(finding.fixes.at(0));
    EXPECT_GT(attention.compare(Detail::Outputs)->outputSqnrDb, before + 10);
    EXPECT_THAT(complaintsOf(attention), IsEmpty());
  }
}

TEST_F(FixesTest, AFixByRulesQuantizesAgain) {
  session.run();
  const Target target{Target::Kind::IntegerAccelerator};
  for (const Finding &finding : session.check(target).found) {
    if (finding.id != "target-unsupported")
      continue;
    EXPECT_TRUE(session.previewFix(finding, finding.fixes.at(0), target).removesFinding)
        << finding.reason;
    session.applyFix(finding.fixes.at(0));
  }
  EXPECT_THAT(session.check(target).found,
              Not(Contains(Field(&Finding::id, "target-unsupported"))));
  EXPECT_THAT(session.state().recipe.rules, Contains(Field(&recipe::Rule::perAxis, false)));
}

TEST_F(FixesTest, ManyEqualFindingsAreOneWithOneFix) {
  constexpr size_t count = 500;
  std::string text =
      "!a = tensor<4x!quant.uniform<i8:f32, 0.5>>\nfunc.func @main(%v0: !a) -> !a {\n";
  for (size_t index = 0; index < count; ++index)
    text += formatted("%v{0} = \"tfl.logistic\"(%v{1}) : (!a) -> !a\n", index + 1, index);
  Session many(folder.write("many.mlir", text + formatted("return %v{0} : !a\n}", count)));
  const Findings findings = many.check({});
  ASSERT_EQ(findings.found.size(), 1);
  EXPECT_EQ(findings.found.front().nodes.size(), count);
  EXPECT_EQ(countOf(findings, Severity::Error), count);
  EXPECT_EQ(many.fixAll({}).size(), 1);
  EXPECT_EQ(countOf(many.check({}), Severity::Error), 0);
  many.undo();
  EXPECT_EQ(countOf(many.check({}), Severity::Error), count);
}

} // namespace
} // namespace quantlens::session
