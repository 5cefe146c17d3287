#include "tests/ui/WindowFixture.h"

#include "core/drawing/Heat.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/plots/DepthPlot.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>

#include <latch>

namespace quantlens::ui {
namespace {

using namespace snapshot;
using ::testing::AllOf;
using testing::contentsOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Errors : public WindowFixture {
protected:
  /// The classifier as a file that came quantized.
  std::filesystem::path quantizedFile() {
    session::Session session(sample("digits_cnn.tflite"));
    session.setSamples({sample("digits.npz")});
    session.run();
    session.exportModel(scratch / "int8.tflite");
    return scratch / "int8.tflite";
  }

  /// A chore that counts its starts, and at the first runs until it is interrupted.
  void startStubbornChore() {
    workbench.whenIdle({"stubborn",
                        [this](session::Session &, const Job &job) {
                          if (++starts == 1) {
                            hasStarted.count_down();
                            while (!job.isCancelled())
                              std::this_thread::sleep_for(std::chrono::milliseconds(1));
                          }
                          job.throwIfCancelled();
                          return [this] { ++answers; };
                        },
                        {}});
    hasStarted.wait();
  }

  std::latch hasStarted{1};
  int starts = 0;
  int answers = 0;
};

TEST_F(Errors, QuantizingTheDetectorShowsItsScoresAsTheWorst) {
  clickButton("digits_detector.tflite");
  EXPECT_THAT(textOf("summary"), HasSubstr("Nothing is quantized yet"));
  clickButton("quantize");
  ASSERT_TRUE(workbench.diagnosis().errors) << textOf("summary");
  EXPECT_EQ(widget<QComboBox>("colourBy").currentText(), "error");
  EXPECT_THAT(textOf("summary"), AllOf(HasSubstr("Output SQNR"), HasSubstr("worst op")));
  EXPECT_THAT(textOf("errorText"), AllOf(HasSubstr("200 samples"), HasSubstr("WORST SAMPLES")));

  auto &layers = showTable("Layers");
  int row = 0;
  while (row < 2 && !cellOf(layers, row, 0).ends_with("[0:10]"))
    ++row;
  ASSERT_LT(row, 2) << cellOf(layers, 0, 0);
  clickRow(layers, row);
  ASSERT_EQ(selected().type, "CONCATENATION");
  EXPECT_EQ(fillOf(selected().id), drawing::heatBands.back().colour.light);
  EXPECT_THAT(textOf("errorText"), AllOf(HasSubstr("[0:10]"), HasSubstr("[10:14]")));
  EXPECT_TRUE(widget<QWidget>("Histogram").isVisible());
  EXPECT_TRUE(widget<QWidget>("Channels").isVisible());

  QTest::keyClick(&widget<QComboBox>("colourBy"), Qt::Key_Up);
  EXPECT_EQ(fillOf(selected().id), drawing::tint(drawing::colourOf(Precision::Int8), 0.18).light);
}

TEST_F(Errors, TheTableSortsAndThePlotSelects) {
  openClassifier();
  clickTool("run");
  auto &layers = static_cast<QTableView &>(showTable("Layers"));
  const drawing::ErrorMap &errors = *workbench.diagnosis().errors;
  const LayerError &worst = *errors.worstLayer();
  EXPECT_EQ(cellOf(layers, 0, 1), drawing::formatSqnr(worst.worstLocalSqnrDb()));
  QTest::mouseClick(layers.horizontalHeader()->viewport(), Qt::LeftButton, {}, {20, 8});
  for (int row = 0; row < layers.model()->rowCount(); ++row)
    EXPECT_EQ(cellOf(layers, row, 7), errors.comparison().layers[row].name);

  clickButton("showWeights");
  clickRow(widget<QTableView>("Weights"), 0);
  EXPECT_THAT(textOf("weightText"), HasSubstr("weights"));

  workbench.select(0);
  clickButton("showAlong depth");
  auto &plot = static_cast<DepthPlot &>(widget<QWidget>("Error along depth"));
  QTest::mouseClick(&plot, Qt::LeftButton, {},
                    plot.toScreen(worst.depth, worst.worstLocalSqnrDb()).toPoint());
  EXPECT_EQ(workbench.selection(), worst.node);
}

TEST_F(Errors, ANarrowWindowKeepsItsSearchBoxAndPanels) {
  window.resize(1100, 620);
  openClassifier();
  clickTool("run");
  EXPECT_TRUE(widget<QWidget>("search").isVisible());
  EXPECT_GE(widget<QWidget>("inspectorTabs").width(), 290);
}

TEST_F(Errors, EachStepShowsItsOutputError) {
  openClassifier();
  clickTool("run");
  const QAbstractItemModel &steps = *widget<QAbstractItemView>("steps").model();
  for (const int row : {2, 3, 4})
    EXPECT_THAT(steps.index(row, 0).data(Qt::ToolTipRole).toString().toStdString(),
                ::testing::ContainsRegex("Output SQNR: [2-5][0-9]\\.[0-9] dB"));
}

TEST_F(Errors, TheQuantizedFileIsShownWhicheverComesFirst) {
  const std::filesystem::path quantized = quantizedFile();
  const std::filesystem::path original = sample("digits_cnn.tflite");
  for (const auto &[first, second] :
       {std::pair(original, quantized), std::pair(quantized, original)}) {
    drop({first, sample("digits.npz")});
    EXPECT_EQ(first == quantized, textOf("errorText").find("twin") != std::string::npos);
    clickButton("compareWith");
    chooseFile(second);
    EXPECT_EQ(state().model, quantized) << message();
    EXPECT_EQ(state().reference, original);
    EXPECT_THAT(textOf("errorText"), AllOf(HasSubstr("digits_cnn"), Not(HasSubstr("twin"))));
  }
  drop({original, sample("digits.npz"), quantized});
  EXPECT_EQ(state().reference, original);
  widget<QAction>("drop-reference").trigger();
  settle();
  EXPECT_THAT(textOf("errorText"), HasSubstr("twin"));
}

TEST_F(Errors, ABadOtherModelLeavesTheOpenOne) {
  openClassifier();
  clickButton("compareWith");
  chooseFile(scratch.write("other.tflite", "nothing"));
  EXPECT_THAT(message(), HasSubstr("other.tflite"));
  EXPECT_EQ(state().model.filename(), "digits_cnn.tflite");
}

TEST_F(Errors, RandomInputsAreOfferedAndNamedEverywhere) {
  drop({quantizedFile()});
  EXPECT_FALSE(workbench.diagnosis().errors);
  EXPECT_THAT(textOf("findingCounts"), HasSubstr("not checked"));
  clickButton("measureOnRandom");
  ASSERT_TRUE(workbench.diagnosis().errors) << textOf("summary");
  for (const char *label : {"summary", "errorText", "errorBasis", "findingCounts", "samplesInUse"})
    EXPECT_THAT(textOf(label), HasSubstr("andom input")) << label;
}

TEST_F(Errors, TheReportIsWrittenByItsExtension) {
  openClassifier();
  clickTool("run");
  showTable("Layers");
  for (const auto &[name, content] :
       {std::pair("report.html", "<html"), std::pair("report.csv", "local_sqnr_db,"),
        std::pair("report.json", "\"local_sqnr_db\"")}) {
    clickButton("exportReport");
    chooseFile(scratch / name);
    EXPECT_THAT(contentsOf(scratch / name), AllOf(HasSubstr(content), HasSubstr("CONV_2D")));
  }
}

TEST_F(Errors, BackgroundWorkGivesWayAndIsDroppedOnceThePlaceChanges) {
  openClassifier();
  startStubbornChore();
  EXPECT_FALSE(workbench.isBusy());
  clickTool("step");
  EXPECT_EQ(stepTitle(), "calibrate");
  EXPECT_EQ(std::pair(starts, answers), std::pair(1, 0));
}

TEST_F(Errors, BackgroundWorkStartsAgainIfThePlaceStays) {
  openClassifier();
  startStubbornChore();
  workbench.exportModel(scratch / "same.tflite", false);
  settle();
  EXPECT_EQ(std::pair(starts, answers), std::pair(2, 1));
}

TEST_F(Errors, MeasuringCanBeStoppedAndStartedAgain) {
  drop({quantizedFile(), sample("digits.npz")});
  workbench.diagnose();
  clickButton("stopMeasuring");
  EXPECT_THAT(textOf("summary"), HasSubstr("stopped"));
  clickButton("measureAgain");
  EXPECT_TRUE(workbench.diagnosis().errors);
}

TEST_F(Errors, TheProgramsScreenshotWaitsForTheHeatMap) {
  const std::string png = scratch / "window.png";
  ASSERT_EQ(runProgram("quantlens", {sample("digits_cnn.tflite"), "--compare", quantizedFile(),
                                     "--data", sample("digits.npz"), "--screenshot", png}),
            0)
      << contentsOf(scratch / "stderr");
  const QImage picture = QImage(toQt(png)).convertToFormat(QImage::Format_RGB32);
  const std::span pixels(reinterpret_cast<const QRgb *>(picture.constBits()),
                         picture.sizeInBytes() / sizeof(QRgb));
  EXPECT_GT(std::ranges::count_if(pixels,
                                  [](QRgb pixel) {
                                    return std::ranges::count(drawing::heatBands, pixel & RGB_MASK,
                                                              [](const auto &band) {
                                                                return band.colour.light;
                                                              }) > 0;
                                  }),
            10000);
}

} // namespace
} // namespace quantlens::ui
