#include "tests/ui/WindowFixture.h"

#include "core/formats/samples/ArraySource.h"
#include "core/snapshot/Tuning.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/TuneDialog.h"
#include "ui/plots/HistogramPlot.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSpinBox>

#include <cmath>

namespace quantlens::ui {
namespace {

using namespace snapshot;
using ::testing::AllOf;
using testing::contentsOf;
using ::testing::HasSubstr;

class Repair : public WindowFixture {
protected:
  void quantize(const char *builtIn) {
    clickButton(builtIn);
    clickButton("quantize");
    ASSERT_TRUE(workbench.diagnosis().errors) << message() << textOf("summary");
  }

  std::filesystem::path exportAs(std::string_view name) {
    clickTool("export");
    chooseFile(scratch / name);
    return scratch / name;
  }

  void choose(const char *comboBox, const QString &item) {
    QTest::keyClicks(&widget<QComboBox>(comboBox), item);
    settle();
  }

  /// -1 if the list has no such finding.
  int rowOf(std::string_view finding) {
    auto &list = widget<QAbstractItemView>("Findings");
    for (int row = 0; row < list.model()->rowCount(); ++row)
      if (cellOf(list, row, 0) == finding && cellOf(list, row, 1) != "not checked")
        return row;
    return -1;
  }

  const Comparison &comparison() { return workbench.diagnosis().errors->comparison(); }
  Precision precisionOf(std::string_view type) {
    return workbench.document()->picture->find(firstOf(type))->precision;
  }

  /// What a detector's file gives for the 200 digits: ten scores and a box for each.
  std::vector<float> detectionsOf(const std::filesystem::path &model) {
    session::Session session(model);
    session.setSamples({sample("digits.npz")});
    session.writeOutputs(scratch / "outputs.npz", /*allTensors=*/false);
    const samples::ArraySource array = samples::listArrays(scratch / "outputs.npz").front();
    std::vector<float> values(200 * 14);
    const std::span bytes(reinterpret_cast<uint8_t *>(values.data()),
                          values.size() * sizeof(float));
    const std::unique_ptr<samples::Stream> stream = array.open();
    stream->skip(array.byteCount - bytes.size());
    stream->read(bytes);
    return values;
  }

  double scoreRmseOf(const std::filesystem::path &model) {
    const std::vector<float> wanted = detectionsOf(sample("digits_detector.tflite"));
    const std::vector<float> given = detectionsOf(model);
    double squares = 0;
    for (size_t at = 0; at < wanted.size(); ++at)
      if (at % 14 < 10)
        squares += std::pow(given[at] - wanted[at], 2);
    return std::sqrt(squares / 2000);
  }
};

TEST_F(Repair, TheDamagedSampleIsRepairedFromItsFinding) {
  quantize("digits_detector.tflite");
  const double damaged = scoreRmseOf(exportAs("damaged.tflite"));
  const int row = rowOf("concat-range-mismatch");
  ASSERT_GE(row, 0);
  EXPECT_EQ(widget<QAbstractItemView>("Findings").currentIndex().row(), row);
  clickRow(widget<QAbstractItemView>("Findings"), row);
  EXPECT_EQ(selected().type, "CONCATENATION");
  EXPECT_TRUE(workbench.diagnosis().marks.byNode.contains(selected().id));
  EXPECT_THAT(textOf("fix0"), AllOf(HasSubstr("worst part"), HasSubstr("→"), HasSubstr("size")));

  clickButton("applyFix0");
  EXPECT_THAT(message(), HasSubstr("Applied"));
  EXPECT_EQ(rowOf("concat-range-mismatch"), -1);
  const double repaired = scoreRmseOf(exportAs("repaired.tflite"));
  RecordProperty("damaged_score_rmse", std::to_string(damaged));
  RecordProperty("repaired_score_rmse", std::to_string(repaired));
  EXPECT_GE(damaged / repaired, 20) << damaged << " to " << repaired;

  clickTool("undo");
  EXPECT_GE(rowOf("concat-range-mismatch"), 0);
  EXPECT_TRUE(contentsOf(exportAs("undone.tflite")) == contentsOf(scratch / "damaged.tflite"));
  clickTool("redo");
  EXPECT_TRUE(contentsOf(exportAs("redone.tflite")) == contentsOf(scratch / "repaired.tflite"));
}

TEST_F(Repair, AFixIsListedSavedAndRemovedWithTheRules) {
  quantize("digits_detector.tflite");
  workbench.perform("Fixing", [](session::Session &session, const Job &job) {
    session.applyFix(session.check({}, job).found.at(0).fixes.at(0), job);
    session.runPasses("tfl-merge-casts", job);
    return nullptr;
  });
  settle();
  clickButton("saveRecipe");
  chooseFile(scratch / "recipe.json");
  EXPECT_THAT(message(), HasSubstr("cannot hold the step 'tfl-merge-casts'"));
  EXPECT_THAT(contentsOf(scratch / "recipe.json"), HasSubstr("tfl-concatenate-in-float"));

  auto &rules = widget<QAbstractItemView>("rules");
  ASSERT_EQ(rules.model()->rowCount(), 1);
  clickRow(rules, 0);
  clickButton("removeRules");
  EXPECT_EQ(rules.model()->rowCount(), 0);
  EXPECT_GE(rowOf("concat-range-mismatch"), 0);
}

TEST_F(Repair, FixAllRepairsAFileThatCameQuantized) {
  openText(R"(
    !a = tensor<4x!quant.uniform<i8:f32, 0.5>>
    !b = tensor<4x!quant.uniform<i8:f32, 0.25>>
    !c = tensor<8x!quant.uniform<i8:f32, 0.5>>
    func.func @main(%a: !a, %b: !b) -> !c {
      %c = "tfl.concatenation"(%a, %b) {axis = 0 : i32} : (!a, !b) -> !c
      return %c : !c
    })");
  ASSERT_GE(rowOf("same-scale-violation"), 0);
  EXPECT_FALSE(widget<QAction>("tune").isEnabled());
  clickButton("fixAll");
  EXPECT_THAT(message(), HasSubstr("Applied"));
  EXPECT_EQ(rowOf("same-scale-violation"), -1);
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_GE(rowOf("same-scale-violation"), 0);
}

TEST_F(Repair, TheTargetDecidesWhatIsFound) {
  openClassifier();
  const int before = rowOf("target-unsupported");
  QTest::keyClick(&widget<QComboBox>("target"), Qt::Key_End);
  settle();
  EXPECT_EQ(workbench.target().kind, Target::Kind::IntegerAccelerator);
  EXPECT_EQ(before, -1);
  EXPECT_GE(rowOf("target-unsupported"), 0);
}

TEST_F(Repair, PrecisionsBecomeRulesThatCanBeRemovedSavedAndReplayed) {
  quantize("digits_cnn.tflite");
  clickNode(firstOf("CONV_2D"));
  clickNode(firstOf("DEPTHWISE_CONV_2D"), Qt::ControlModifier);
  EXPECT_TRUE(widget<QAction>("int8").isChecked());
  const double rounded = *workbench.diagnosis().errors->localSqnrOf(firstOf("CONV_2D"));
  clickButton("float");
  EXPECT_EQ(precisionOf("CONV_2D"), Precision::Float32) << message();
  EXPECT_EQ(precisionOf("DEPTHWISE_CONV_2D"), Precision::Float32);
  EXPECT_TRUE(widget<QAction>("float").isChecked());
  EXPECT_GT(workbench.diagnosis().errors->localSqnrOf(firstOf("CONV_2D")), rounded + 20);

  auto &rules = widget<QAbstractItemView>("rules");
  ASSERT_EQ(rules.model()->rowCount(), 2);
  clickRow(rules, 1);
  clickButton("removeRules");
  EXPECT_EQ(precisionOf("DEPTHWISE_CONV_2D"), Precision::Int8) << message();
  workbench.select(firstOf("DEPTHWISE_CONV_2D"));
  press(Qt::Key_2, Qt::ControlModifier);
  EXPECT_EQ(precisionOf("DEPTHWISE_CONV_2D"), Precision::Int16) << message();

  clickButton("saveRecipe");
  chooseFile(scratch / "recipe.json");
  ASSERT_EQ(runProgram("quantlens-cli",
                       {"quantize", sample("digits_cnn.tflite"), "--data", sample("digits.npz"),
                        "--recipe", scratch / "recipe.json", "-o", scratch / "cli.tflite"}),
            0);
  EXPECT_TRUE(contentsOf(exportAs("window.tflite")) == contentsOf(scratch / "cli.tflite"));

  drop({sample("digits_cnn.tflite"), sample("digits.npz")});
  clickTool("run");
  clickButton("loadRecipe");
  chooseFile(scratch.write("bad.json", "{"));
  EXPECT_THAT(message(), HasSubstr("bad.json"));
  clickButton("loadRecipe");
  chooseFile(scratch / "recipe.json");
  EXPECT_TRUE(contentsOf(exportAs("loaded.tflite")) == contentsOf(scratch / "cli.tflite"));
}

TEST_F(Repair, DraggingTheRangeChangesTheScaleAndTheError) {
  quantize("digits_cnn.tflite");
  clickNode(firstOf("CONV_2D"));
  const auto layer = [&] { return *workbench.diagnosis().errors->layerOf(firstOf("CONV_2D")); };
  const LayerError before = layer();
  const double end = before.params->range().max;
  auto &plot = static_cast<HistogramPlot &>(widget<QWidget>("Histogram"));
  const QPoint quarter = plot.toScreen(end / 4, -1).toPoint();
  QTest::mousePress(&plot, Qt::LeftButton, {}, plot.toScreen(end, -1).toPoint());
  QTest::mouseMove(&plot, quarter);
  QTest::mouseRelease(&plot, Qt::LeftButton, {}, quarter);
  settle();
  EXPECT_NEAR(layer().params->range().max, end / 4, end / 100) << message();
  EXPECT_GT(layer().clippedShare, 0.01);
  EXPECT_THAT(textOf("summary"), HasSubstr("(was "));
  EXPECT_LT(layer().local->sqnrDb, before.local->sqnrDb - 10);

  for (const char *typed : {"-1", "3"}) {
    auto &high = widget<QLineEdit>("rangeMax");
    high.setText(typed);
    QTest::keyClick(&high, Qt::Key_Return);
    settle();
    EXPECT_EQ(message().empty(), *typed == '3');
  }
  EXPECT_NEAR(layer().params->range().max, 3, 1e-3);
}

TEST_F(Repair, AFileThatCameQuantizedIsEditedAndRestored) {
  quantize("digits_cnn.tflite");
  drop({exportAs("int8.tflite"), sample("digits.npz")});
  EXPECT_FALSE(widget<QWidget>("mode").isVisible());
  workbench.select(firstOf("CONV_2D"));
  clickButton("int16");
  EXPECT_EQ(selected().precision, Precision::Int16) << message();
  EXPECT_THAT(textOf("summary"), HasSubstr("(was "));

  clickRow(widget<QAbstractItemView>("rules"), 0);
  press(Qt::Key_Delete);
  EXPECT_EQ(stepTitle(), "import") << message();
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(precisionOf("CONV_2D"), Precision::Int16);
}

TEST_F(Repair, PerAxisWeightsCanBeSwitched) {
  quantize("digits_cnn.tflite");
  clickNode(firstOf("CONV_2D"));
  for (const bool isPerAxis : {false, true}) {
    clickButton("per-axis");
    const Tensor &weights = view.scene()->graph->tensors[selected().inputs[1].tensor];
    EXPECT_EQ(weights.params->scales.size() > 1, isPerAxis) << message();
    EXPECT_EQ(widget<QAction>("per-axis").isChecked(), isPerAxis);
  }
}

TEST_F(Repair, AChangedRecipeQuantizesAgain) {
  quantize("digits_cnn.tflite");
  const double int8 = *comparison().outputSqnrDb;
  choose("mode", "int16");
  QTest::keyClick(&widget<QComboBox>("ioType"), Qt::Key_End);
  settle();
  EXPECT_EQ(precisionOf("INPUT"), Precision::Int16) << message();
  EXPECT_GT(comparison().outputSqnrDb, int8);
  choose("ranges", "p");
  EXPECT_TRUE(widget<QWidget>("percentile").isVisible());
  choose("weightBits", "4");
  EXPECT_LT(comparison().outputSqnrDb, int8) << message();

  QTest::keyClick(&widget<QComboBox>("mode"), Qt::Key_End);
  settle();
  EXPECT_EQ(state().recipe.mode, recipe::Mode::Fp16) << message();
  EXPECT_FALSE(widget<QWidget>("ranges").isVisible());
  EXPECT_GT(comparison().outputSqnrDb, 55);
}

TEST_F(Repair, TheBestRankedRegionIsSelectedAndWidened) {
  quantize("digits_cnn.tflite");
  const double before = *comparison().outputSqnrDb;
  showTab("Sensitivity");
  clickButton("rank");
  auto &ranking = widget<QAbstractItemView>("Sensitivity");
  ASSERT_GT(ranking.model()->rowCount(), 3) << message();
  const double promised = std::stod(cellOf(ranking, 0, 0));
  clickRow(ranking, 0);
  EXPECT_FALSE(workbench.selectedNodes().empty());
  clickButton("widen");
  EXPECT_GT(*comparison().outputSqnrDb - before, promised / 2) << message();
  EXPECT_THAT(textOf("rankingBasis"), HasSubstr("has changed"));
}

TEST_F(Repair, TuningReachesAGoalAndShowsItsCost) {
  openClassifier();
  clickTool("tune");
  QTest::keyClick(&widget<QAbstractButton>("goalSqnr"), Qt::Key_Space);
  widget<QDoubleSpinBox>("goalSqnr").setValue(55);
  clickButton("startTuning");
  ASSERT_TRUE(state().tuning) << message();
  EXPECT_THAT(textOf("tuningResult"), AllOf(HasSubstr("→"), HasSubstr("kept")));
  EXPECT_TRUE(widget<QWidget>("Cost against error").isVisible());
  EXPECT_GT(comparison().outputSqnrDb, state().tuning->startSqnrDb);
  clickButton("closeTuning");
  clickTool("undo");
  EXPECT_FALSE(state().tuning);
}

TEST_F(Repair, StoppingTheTuningKeepsItsBestModel) {
  openClassifier();
  clickTool("tune");
  auto &dialog = openDialog<TuneDialog>();
  const QMetaObject::Connection stop =
      QObject::connect(&workbench, &Workbench::progressed, [&](const QString &activity) {
        // These come once there is a model to keep, and long before the end.
        if (activity.contains(QRegularExpression("weights|channels|ranges|biases")) &&
            workbench.isBusy())
          QTest::keyClick(&dialog, Qt::Key_Escape);
      });
  QTest::keyClick(&widget<QAbstractButton>("goalSqnr"), Qt::Key_Space);
  widget<QDoubleSpinBox>("goalSqnr").setValue(99);
  clickButton("startTuning");
  QObject::disconnect(stop);
  ASSERT_TRUE(state().tuning) << message();
  EXPECT_TRUE(state().tuning->wasCancelled);
  EXPECT_EQ(state().current + 1, state().steps.size());
  EXPECT_THAT(textOf("tuningResult"), HasSubstr("best model so far"));
}

} // namespace
} // namespace quantlens::ui
