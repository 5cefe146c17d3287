#include "tests/ui/WindowFixture.h"

#include "core/session/Session.h"
#include "tests/testing/Faults.h"
#include "ui/Strings.h"

#include <QAction>
#include <QFileDialog>
#include <QTextBrowser>
#include <QtCore/qtestsupport_core.h>

namespace quantlens::ui {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using testing::contentsOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::namesIn;

class Exports : public WindowFixture {
protected:
  Exports() {
    fs::copy(sample("digits_cnn.tflite"), model);
    fs::copy(sample("digits.npz"), digits);
  }

  void openAndRun() {
    drop({model, digits});
    clickTool("run");
  }

  /// Agrees to replace the file if it is asked.
  void saveAs(const fs::path &path) {
    settle();
    openDialog<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
    chooseFile(path);
  }

  void exportAs(const fs::path &path) {
    clickTool("export");
    saveAs(path);
  }

  /// Empty unless it is in sight.
  std::string summary() {
    const auto &page = widget<QTextBrowser>("exportSummary");
    return page.isVisible() ? page.toPlainText().toStdString() : "";
  }

  void awaitNews(const std::string &text) {
    const auto isShown = [&] {
      return widget<QWidget>("reloadBar").isVisible() &&
             textOf("changeOnDisk").find(text) != std::string::npos;
    };
    ASSERT_TRUE(QTest::qWaitFor(isShown, 20000)) << textOf("changeOnDisk");
  }

  const fs::path model = scratch / "model.tflite";
  const fs::path digits = scratch / "digits.npz";
  const fs::path out = scratch / "out.tflite";
};

TEST_F(Exports, TheSummaryComesUpAndGivesWayToTheNextSelection) {
  drop({model, digits});
  workbench.setRecipe({.io = recipe::IoType::Int8});
  clickTool("run");
  EXPECT_EQ(summary(), "");
  exportAs(out);
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
  EXPECT_THAT(message(), HasSubstr("Its inputs or outputs have changed"));
  EXPECT_THAT(summary(), AllOf(HasSubstr("Read back and checked: no errors"), HasSubstr("int8 ops"),
                               HasSubstr(" dB"), HasSubstr("was float32 1x8x8x1"),
                               HasSubstr("Feed it round(value / ")));
  EXPECT_FALSE(widget<QWidget>("savePartInputs").isVisible());
  EXPECT_TRUE(widget<QWidget>("exportOutdated").isHidden());
  workbench.select(firstOf("CONV_2D"));
  EXPECT_EQ(summary(), "");
  press(Qt::Key_3, Qt::ControlModifier);
  EXPECT_FALSE(widget<QWidget>("exportOutdated").isHidden());
}

TEST_F(Exports, TheSummaryIsForTheTargetAndKeepsNamesAsText) {
  openText(R"(func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %y = "tfl.custom"(%x) <{custom_code = "<i>Op"}> {tfl.tensors = [#tfl.tensor<0, "<b>&lt;y">]}
        : (tensor<2xf32>) -> tensor<2xf32>
    return %y : tensor<2xf32>
  })");
  workbench.setTarget({snapshot::Target::Kind::TfliteMicro});
  exportAs(scratch / "<u>.tflite");
  EXPECT_THAT(message(), HasSubstr("It has 1 error for TensorFlow Lite Micro"));
  EXPECT_THAT(summary(), AllOf(HasSubstr("<u>.tflite"), HasSubstr("output <b>&lt;y"),
                               HasSubstr("Needs custom kernels: 1 <i>Op")));
}

TEST_F(Exports, ASelectionWithItsInputsIsTheCommandLinesReproducer) {
  openAndRun();
  const snapshot::NodeId op = firstOf("DEPTHWISE_CONV_2D");
  workbench.select(firstOf("INPUT"));
  EXPECT_FALSE(widget<QAction>("export-selection").isEnabled());
  workbench.select(op);
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  saveAs(out);
  EXPECT_THAT(summary(), HasSubstr("zero point"));
  clickButton("savePartInputs");
  saveAs(scratch / "out.npz");
  EXPECT_THAT(message(), HasSubstr("Saved"));

  press(Qt::Key_S, Qt::ControlModifier);
  saveAs(scratch / "work.qlens");
  ASSERT_EQ(runProgram("quantlens-cli",
                       {"extract", scratch / "work.qlens", "--ops", std::to_string(op), "-o",
                        scratch / "cli.tflite", "--save-inputs", scratch / "cli.npz"}),
            0);
  EXPECT_TRUE(contentsOf(out) == contentsOf(scratch / "cli.tflite"));
  EXPECT_TRUE(contentsOf(scratch / "out.npz") == contentsOf(scratch / "cli.npz"));
}

TEST_F(Exports, TheIsolatedPartIsExportedWithoutAnOfferIfThereAreNoSamples) {
  drop({model});
  auto &action = widget<QAction>("export-isolated");
  workbench.select(firstOf("CONV_2D"));
  EXPECT_FALSE(action.isEnabled());
  press(Qt::Key_K, Qt::ControlModifier);
  ASSERT_TRUE(QTest::qWaitFor([&] { return action.isEnabled(); }, 20000));
  size_t shown = 0;
  for (const auto [index, node] : llvm::enumerate(view.scene()->graph->nodes))
    shown += node.kind == snapshot::NodeKind::Op &&
             view.scene()->shows(static_cast<snapshot::Index>(index));
  action.trigger();
  saveAs(scratch / "part.mlir");
  EXPECT_EQ(session::Session(scratch / "part.mlir").state().snapshot->totals.ops, shown);
  EXPECT_LT(shown, state().snapshot->totals.ops);
  EXPECT_FALSE(widget<QWidget>("savePartInputs").isVisible());
  widget<QAction>("leave-focus").trigger();
  EXPECT_FALSE(action.isEnabled());
}

TEST_F(Exports, TheCommandLineGivesTheSameBytesFromASavedSession) {
  const auto expectSameBytes = [&] {
    workbench.saveSession(scratch / "work.qlens", workbench.view(), [] {});
    exportAs(out);
    ASSERT_EQ(runProgram("quantlens-cli",
                         {"convert", scratch / "work.qlens", "-o", scratch / "cli.tflite"}),
              0);
    EXPECT_TRUE(contentsOf(out) == contentsOf(scratch / "cli.tflite")) << stepTitle();
  };
  openAndRun();
  workbench.select(firstOf("DEPTHWISE_CONV_2D"));
  press(Qt::Key_2, Qt::ControlModifier);
  workbench.runPasses("tfl-post-quantize{emit-quant-adaptor-ops=false}");
  expectSameBytes();
  workbench.goTo(3);
  workbench.seek(2);
  expectSameBytes();

  workbench.open(model, {.randomCount = 4});
  workbench.tune({});
  settle();
  expectSameBytes();
}

TEST_F(Exports, AFullDiskOrAReadOnlyFolderCostsNeitherTheOldFileNorTheWork) {
  openAndRun();
  workbench.runPasses("tfl-post-quantize{emit-quant-adaptor-ops=false}");
  fs::create_directory(scratch / "shelf");
  const fs::path old = scratch.write("shelf/old.tflite", "old");
  const fs::path work = scratch.write("shelf/work.qlens", "old");
  const auto expectRefusals = [&](const std::string &cause) {
    workbench.exportModel(old, /*acceptLosses=*/false);
    settle();
    EXPECT_THAT(message(), HasSubstr("old.tflite: cannot be written: " + cause));
    workbench.saveSession(work, {}, [] { ADD_FAILURE() << "it was saved"; });
    settle();
    EXPECT_THAT(message(), HasSubstr("work.qlens: cannot be written: " + cause));
  };
  settle();
  {
    const testing::FullDisk disk(100);
    expectRefusals("File too large");
    workbench.autosave(work, {});
    EXPECT_TRUE(QTest::qWaitFor([&] { return message().starts_with("The work is not"); }, 20000));
  }
  {
    const testing::ReadOnly folder(scratch / "shelf");
    expectRefusals("Permission denied");
  }
  EXPECT_THAT(namesIn(scratch / "shelf"), ElementsAre("old.tflite", "work.qlens"));
  EXPECT_EQ(contentsOf(old) + contentsOf(work), "oldold");
  EXPECT_TRUE(workbench.document()->hasUnsavedWork);

  fs::permissions(old, fs::perms(0640));
  fs::create_symlink(old, out);
  exportAs(out);
  EXPECT_THAT(message(), HasSubstr("Exported"));
  EXPECT_TRUE(fs::is_symlink(out));
  EXPECT_EQ(fs::status(old).permissions(), fs::perms(0640));
}

TEST_F(Exports, NothingIsWrittenOverTheModelTheReferenceOrTheSamples) {
  openAndRun();
  exportAs(out);
  drop({out, model, digits});
  ASSERT_EQ(state().reference, model);
  const std::string before = contentsOf(out) + contentsOf(model) + contentsOf(digits);
  fs::create_symlink(out, scratch / "soft.tflite");
  fs::create_hard_link(out, scratch / "hard.tflite");
  for (const char *name : {"out.tflite", "soft.tflite", "hard.tflite", "model.tflite"}) {
    exportAs(scratch / name);
    EXPECT_THAT(message(), HasSubstr(name + std::string(": the result would overwrite the")));
  }
  fs::create_symlink(digits, scratch / "graph.svg");
  widget<QAction>("export-graph").trigger();
  saveAs(scratch / "graph.svg");
  EXPECT_THAT(message(), HasSubstr("would overwrite the samples"));
  EXPECT_TRUE(contentsOf(out) + contentsOf(model) + contentsOf(digits) == before);
}

TEST_F(Exports, AModelThatIsDamagedOrDeletedWhileOpenStillExports) {
  openAndRun();
  exportAs(out);
  const auto expectUnharmed = [&] {
    press(Qt::Key_R, Qt::ControlModifier);
    EXPECT_THAT(message(), HasSubstr("model.tflite"));
    exportAs(scratch / "again.tflite");
    EXPECT_TRUE(contentsOf(out) == contentsOf(scratch / "again.tflite"));
  };
  fs::resize_file(model, 300);
  awaitNews("model.tflite has changed on disk");
  expectUnharmed();
  fs::remove(model);
  awaitNews("model.tflite is gone");
  EXPECT_FALSE(widget<QWidget>("reloadModel").isVisible());
  expectUnharmed();
}

TEST_F(Exports, SamplesThatAreDamagedOrDeletedWhileOpenStopOnlyWhatNeedsThem) {
  drop({model, digits});
  fs::resize_file(digits, 300);
  awaitNews("digits.npz has changed on disk");
  clickTool("run");
  EXPECT_THAT(message(), HasSubstr("digits.npz"));
  fs::remove(digits);
  awaitNews("digits.npz is gone");
  clickTool("run");
  EXPECT_THAT(message(), HasSubstr("digits.npz"));
  EXPECT_EQ(stepTitle(), "import");

  fs::copy(sample("digits.npz"), digits);
  awaitNews("digits.npz has changed on disk");
  clickButton("reloadModel");
  clickTool("run");
  fs::remove(digits);
  workbench.select(firstOf("DEPTHWISE_CONV_2D"));
  press(Qt::Key_2, Qt::ControlModifier);
  exportAs(out);
  EXPECT_THAT(summary(), AllOf(HasSubstr("int16 ops"), HasSubstr("It had not been measured")));
}

} // namespace
} // namespace quantlens::ui
