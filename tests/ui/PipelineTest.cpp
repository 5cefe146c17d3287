#include "tests/ui/WindowFixture.h"

#include "ui/PassDialog.h"
#include "ui/Strings.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>

#include <latch>

namespace quantlens::ui {
namespace {

using testing::contentsOf;
using ::testing::HasSubstr;

class Pipeline : public WindowFixture {
protected:
  void expectExportEqualsCommandLine(std::vector<std::string> options) {
    clickTool("export");
    chooseFile(scratch / "window.tflite");
    EXPECT_THAT(message(), HasSubstr("Exported"));
    options.insert(options.begin(), {"quantize", sample("digits_cnn.tflite"), "--data",
                                     sample("digits.npz"), "-o", scratch / "cli.tflite"});
    ASSERT_EQ(runProgram("quantlens-cli", options), 0) << contentsOf(scratch / "stderr");
    EXPECT_TRUE(contentsOf(scratch / "window.tflite") == contentsOf(scratch / "cli.tflite"));
  }

  void runPass(const QString &pass, const QString &option, const QString &value) {
    press(Qt::Key_P, Qt::ControlModifier);
    auto &dialog = openDialog<PassDialog>();
    QTest::keyClicks(&widget<QLineEdit>("passFilter"), pass);
    auto &list = widget<QListWidget>("passes");
    EXPECT_TRUE(list.currentItem()->text().contains(pass));
    EXPECT_TRUE(list.findItems("tfl-post-quantize", Qt::MatchExactly).value(0)->isHidden());
    clickRow(list, list.row(list.findItems(pass, Qt::MatchExactly).value(0)));
    auto &edit = widget<QLineEdit>(option);
    edit.selectAll();
    QTest::keyClicks(&edit, value);
    QTest::keyClick(&dialog, Qt::Key_Return);
    settle();
  }
};

TEST_F(Pipeline, OpenStepBackAndExportGiveTheCommandLinesFile) {
  clickTool("open");
  chooseFile(sample("digits_cnn.tflite"));
  ASSERT_EQ(stepTitle(), "import");
  clickTool("samples");
  chooseSamples(sample("digits.npz"));
  EXPECT_THAT(widget<QLabel>("samplesInUse").text().toStdString(), HasSubstr("digits.npz"));

  std::vector<int> chains;
  for (const char *title : {"calibrate", "prepare-quantize", "quantize", "post-quantize"}) {
    clickTool("step");
    ASSERT_EQ(stepTitle(), title) << message();
    chains.push_back(widget<QAbstractItemView>("Chains").model()->rowCount());
  }
  EXPECT_EQ(chains[0], 0);
  EXPECT_GT(chains[1], chains[3]);
  EXPECT_FALSE(widget<QAction>("step").isEnabled());

  clickTool("back");
  press(Qt::Key_F9);
  EXPECT_EQ(stepTitle(), "prepare-quantize");
  clickRow(widget<QListView>("steps"), 0);
  EXPECT_EQ(stepTitle(), "import");
  press(Qt::Key_F10);
  EXPECT_EQ(stepTitle(), "calibrate");
  clickTool("run");
  EXPECT_EQ(stepTitle(), "post-quantize");
  expectExportEqualsCommandLine({});
}

TEST_F(Pipeline, TheRecipeMatchesTheCommandLinesOptions) {
  openClassifier();
  QTest::keyClick(&widget<QComboBox>("ioType"), Qt::Key_Down);
  settle();
  QTest::keyClick(&widget<QCheckBox>("perTensor"), Qt::Key_Space);
  clickRow(widget<QListView>("steps"), 4);
  ASSERT_EQ(stepTitle(), "post-quantize");
  expectExportEqualsCommandLine({"--io", "int8", "--per-tensor"});
}

TEST_F(Pipeline, StepWithoutSamplesAsksForThem) {
  workbench.open(sample("digits_cnn.tflite"));
  settle();
  clickTool("step");
  chooseSamples(sample("digits.npz"));
  EXPECT_EQ(stepTitle(), "calibrate");
}

TEST_F(Pipeline, DroppedFilesOpenAsModelAndSamples) {
  drop({sample("digits.npz"), sample("digits_detector.tflite")});
  ASSERT_TRUE(workbench.document());
  EXPECT_EQ(state().model, sample("digits_detector.tflite"));
  EXPECT_GT(state().sampleContents.count, 0U);
}

TEST_F(Pipeline, BadFilesAndAFailedExportLeaveTheModelAndStep) {
  openClassifier();
  clickTool("step");
  const session::State before = state();

  clickTool("open");
  chooseFile(scratch.write("cut.tflite", contentsOf(sample("digits_cnn.tflite")).substr(0, 300)));
  EXPECT_THAT(message(), HasSubstr("cut.tflite"));
  drop({scratch.write("<b>.npz", "no zip")});
  EXPECT_THAT(message(), HasSubstr("<b>.npz"));
  clickTool("export");
  chooseFile(scratch / "model.onnx");
  EXPECT_THAT(message(), HasSubstr("model.onnx"));
  EXPECT_FALSE(exists(scratch / "model.onnx"));

  EXPECT_EQ(state().snapshot, before.snapshot);
  EXPECT_EQ(state().samples, before.samples);
  clickTool("step");
  EXPECT_EQ(stepTitle(), "prepare-quantize");
  EXPECT_EQ(message(), "");
}

TEST_F(Pipeline, ALossyExportNeedsConsent) {
  openText(R"(
    module attributes {tfl.losses = ["a newer field"]} {
      func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }
    })");
  for (const bool consents : {false, true}) {
    press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    chooseFile(scratch / "lossy.tflite");
    const auto &question = openDialog<QMessageBox>();
    EXPECT_THAT(question.text().toStdString(), HasSubstr("a newer field"));
    for (QAbstractButton *button : question.buttons())
      if (consents == (question.buttonRole(button) == QMessageBox::AcceptRole))
        QTest::mouseClick(button, Qt::LeftButton);
    settle();
    EXPECT_EQ(exists(scratch / "lossy.tflite"), consents) << message();
  }
}

TEST_F(Pipeline, APassRunsWithItsOptions) {
  openClassifier();
  clickRow(widget<QListView>("steps"), 2);
  runPass("tfl-quantize", "ops-blocklist", "conv_2d");
  EXPECT_EQ(stepTitle(), "tfl-quantize") << message();
  std::map<std::string, snapshot::Precision> precisions;
  for (const snapshot::Node &node : state().snapshot->graphs.front().nodes)
    precisions[node.type] = node.precision;
  EXPECT_EQ(precisions.at("CONV_2D"), snapshot::Precision::Float32);
  EXPECT_EQ(precisions.at("FULLY_CONNECTED"), snapshot::Precision::Int8);
}

TEST_F(Pipeline, AFailingPassLeavesTheStep) {
  openClassifier();
  clickTool("step");
  const session::State before = state();
  runPass("canonicalize", "max-iterations", "many");
  EXPECT_THAT(message(), HasSubstr("many"));
  EXPECT_EQ(state().snapshot, before.snapshot);
  EXPECT_EQ(state().steps.size(), before.steps.size());
}

TEST_F(Pipeline, CancelStopsTheWorkAndWhatWaitsBehindIt) {
  openClassifier();
  workbench.submit("Working", [](const Job &job) {
    while (true)
      job.report("Working");
  });
  QTest::keyClick(window.windowHandle(), Qt::Key_F5);
  press(Qt::Key_Escape);
  EXPECT_EQ(stepTitle(), "import");
  EXPECT_EQ(message(), "");
  clickTool("step");
  EXPECT_EQ(stepTitle(), "calibrate");
}

TEST_F(Pipeline, OnlyTheNewestResultIsShown) {
  openClassifier();
  std::vector<std::string> shown;
  QObject::connect(&workbench, &Workbench::documentChanged, [&] { shown.push_back(stepTitle()); });
  std::latch allRequested(1);
  workbench.submit("Waiting", [&](const Job &) { allRequested.wait(); });
  for (const Qt::Key key : {Qt::Key_F10, Qt::Key_F10, Qt::Key_F10, Qt::Key_F9})
    QTest::keyClick(window.windowHandle(), key);
  allRequested.count_down();
  settle();
  EXPECT_THAT(shown, ::testing::ElementsAre("prepare-quantize"));
}

TEST_F(Pipeline, ClosingTheWindowStopsItsWork) {
  std::latch hasStarted(1);
  bool wasStopped = false;
  {
    MainWindow other;
    other.workbench().open(sample("digits_cnn.tflite"), {sample("digits.npz")});
    other.workbench().submit("Working", [&](const Job &job) {
      hasStarted.count_down();
      while (!job.isCancelled())
        std::this_thread::yield();
      wasStopped = true;
    });
    other.workbench().run();
    hasStarted.wait();
  }
  settle();
  EXPECT_TRUE(wasStopped);
}

TEST_F(Pipeline, TheProgramSavesAScreenshotOrExitsWithOneMessage) {
  const std::string png = scratch / "window.png";
  EXPECT_EQ(runProgram("quantlens", {scratch.write("bad.tflite", "bad"), "--screenshot", png}), 2);
  EXPECT_THAT(contentsOf(scratch / "stderr"),
              ::testing::MatchesRegex("quantlens: [^\n]*bad.tflite[^\n]*\n"));
  EXPECT_FALSE(std::filesystem::exists(png));

  EXPECT_EQ(runProgram("quantlens", {sample("digits_cnn.tflite"), "--data", sample("digits.npz"),
                                     "--steps", "2", "--size", "1200x700", "--screenshot", png}),
            0);
  EXPECT_EQ(contentsOf(scratch / "stderr"), "");
  EXPECT_EQ(QImage(toQt(png)).size(), QSize(1200, 700));
}

} // namespace
} // namespace quantlens::ui
