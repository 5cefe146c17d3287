#include "tests/ui/WindowFixture.h"

#include "ui/Strings.h"

#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>
#include <QtCore/qtestsupport_core.h>

namespace quantlens::ui {
namespace {
namespace fs = std::filesystem;
using ::testing::HasSubstr;

void finishWork(MainWindow &window) {
  const Workbench &workbench = window.workbench();
  ASSERT_TRUE(
      QTest::qWaitFor([&] { return !workbench.isBusy() && !workbench.hasChores(); }, 60000));
  QApplication::processEvents();
}

class Sessions : public WindowFixture {
protected:
  Sessions() { fs::copy(sample("digits_cnn.tflite"), model); }

  void openAndEdit() {
    drop({model, sample("digits.npz")});
    clickTool("run");
    workbench.select(firstOf("DEPTHWISE_CONV_2D"));
    press(Qt::Key_2, Qt::ControlModifier);
    ASSERT_EQ(state().recipe.rules.size(), 1) << message();
  }

  void answer(QMessageBox::StandardButton button) {
    QTest::mouseClick(openDialog<QMessageBox>().button(button), Qt::LeftButton);
    settle();
  }

  const fs::path model = scratch / "model.tflite";
  const fs::path file = scratch / "work.qlens";
  const QString stateFolder = toQt(scratch / "state");
};

TEST_F(Sessions, ClosingWithUnsavedWorkAsksAndAFailedSaveKeepsTheWindow) {
  openAndEdit();
  EXPECT_THAT(window.windowTitle().toStdString(), HasSubstr("•"));
  EXPECT_FALSE(window.close());
  answer(QMessageBox::Cancel);

  window.close();
  answer(QMessageBox::Save);
  chooseFile(scratch / "work.txt");
  EXPECT_THAT(message(), HasSubstr("must end in .qlens"));
  ASSERT_TRUE(window.isVisible());

  press(Qt::Key_S, Qt::ControlModifier);
  chooseFile(file);
  press(Qt::Key_Z, Qt::ControlModifier);
  fs::remove(file);
  window.close();
  QTest::mouseClick(openDialog<QMessageBox>().button(QMessageBox::Save), Qt::LeftButton);
  EXPECT_TRUE(QTest::qWaitFor([&] { return !window.isVisible(); }, 60000));
  EXPECT_TRUE(fs::exists(file));
}

TEST_F(Sessions, OpeningAnotherModelAsksUnlessTheWorkIsExported) {
  openAndEdit();
  drop({sample("digits_detector.tflite")});
  answer(QMessageBox::Cancel);
  EXPECT_EQ(state().model, model);
  drop({sample("digits_detector.tflite")});
  answer(QMessageBox::Discard);
  EXPECT_EQ(state().model.filename(), "digits_detector.tflite");

  openAndEdit();
  clickTool("export");
  chooseFile(scratch / "out.tflite");
  EXPECT_TRUE(window.close());
}

TEST_F(Sessions, OtherSamplesAskBeforeTheyDropATuning) {
  workbench.open(model, {.randomCount = 4});
  workbench.tune({});
  settle();
  drop({sample("digits.npz")});
  answer(QMessageBox::Cancel);
  EXPECT_TRUE(state().tuning);
}

TEST_F(Sessions, ASavedSessionReopensWithItsViewByDropDialogAndArgument) {
  openAndEdit();
  workbench.setTarget({snapshot::Target::Kind::TfliteMicro});
  workbench.setColourBy(ColourBy::Precision);
  view.zoomBy(1.3);
  const snapshot::NodeId chosen = workbench.selection();
  const QPoint place = placeOf(chosen);
  press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier);
  chooseFile(file);
  EXPECT_EQ(window.windowTitle(), "work.qlens – QuantLens");
  workbench.exportModel(scratch / "before.tflite", false);
  settle();

  workbench.setTarget({});
  drop({sample("digits_detector.tflite")});
  drop({file});
  EXPECT_EQ(message(), "");
  EXPECT_EQ(workbench.selection(), chosen);
  EXPECT_EQ(workbench.colourBy(), ColourBy::Precision);
  EXPECT_THAT(widget<QComboBox>("target").currentText().toStdString(), HasSubstr("Micro"));
  EXPECT_LT((placeOf(chosen) - place).manhattanLength(), 20);
  EXPECT_FALSE(workbench.document()->cameQuantized);
  workbench.exportModel(scratch / "after.tflite", false);
  settle();
  EXPECT_TRUE(testing::contentsOf(scratch / "after.tflite") ==
              testing::contentsOf(scratch / "before.tflite"));

  EXPECT_EQ(runProgram("quantlens", {file, "--screenshot", scratch / "shot.png"}), 0);
  fs::remove(model);
  clickTool("open");
  chooseFile(file);
  EXPECT_THAT(message(), HasSubstr("model.tflite"));
  EXPECT_EQ(state().recipe.rules.size(), 1);
}

TEST_F(Sessions, AChangedFileIsOfferedForReloadWhichKeepsSamplesAndRecipe) {
  drop({model, sample("digits.npz")});
  workbench.setRecipe({.perTensor = true});
  clickTool("run");
  const size_t ops = state().snapshot->totals.ops;
  fs::copy(sample("digits_detector.tflite"), scratch / "new");
  fs::rename(scratch / "new", model);
  ASSERT_TRUE(QTest::qWaitFor([&] { return widget<QWidget>("reloadBar").isVisible(); }, 20000));
  clickButton("reloadModel");
  EXPECT_FALSE(widget<QWidget>("reloadBar").isVisible());
  EXPECT_NE(state().snapshot->totals.ops, ops);
  EXPECT_TRUE(state().recipe.perTensor);
  EXPECT_EQ(stepTitle(), "post-quantize") << message();
}

TEST_F(Sessions, WorkThatACrashLeftIsOfferedOnTheStartPage) {
  const fs::path autosaves = scratch / "state/autosave";
  {
    MainWindow first(stateFolder);
    first.findChild<QPushButton *>("digits_cnn.tflite")->click();
    first.workbench().runPasses("tfl-store-float16");
    finishWork(first);
    const auto written = [&] { return QDir(autosaves).entryInfoList({"*.qlens"}); };
    ASSERT_TRUE(QTest::qWaitFor([&] { return !written().isEmpty(); }, 20000));
    EXPECT_EQ(MainWindow(stateFolder).findChild<QPushButton *>("recover"), nullptr);
    // As a process that has died leaves it: without a lock that holds.
    QFile::copy(written().front().filePath(), toQt(autosaves / "left.qlens"));
  }
  {
    MainWindow second(stateFolder);
    ASSERT_EQ(second.findChildren<QPushButton *>("recover").size(), 1);
    second.findChild<QPushButton *>("recover")->click();
    finishWork(second);
    ASSERT_TRUE(second.workbench().document());
    EXPECT_EQ(second.workbench().document()->state.steps[1].title, "tfl-store-float16");
    EXPECT_TRUE(second.workbench().document()->hasUnsavedWork);
  }
  EXPECT_TRUE(fs::is_empty(autosaves));

  scratch.write("state/autosave/left.qlens", "");
  MainWindow(stateFolder).findChild<QPushButton *>("discardRecovery")->click();
  EXPECT_TRUE(fs::is_empty(autosaves));
}

TEST_F(Sessions, AnAutosaveIsOfferedOnlyOnceItsProcessIsDead) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("XDG_STATE_HOME", stateFolder);
  QProcess other;
  other.setProcessEnvironment(environment);
  other.start(toQt(testing::programPath("quantlens")), {});
  const auto locks = [&] {
    return QDir(scratch / "state/quantlens/autosave").entryInfoList({"*.lock"});
  };
  ASSERT_TRUE(
      QTest::qWaitFor([&] { return !locks().isEmpty() && locks().front().size() > 0; }, 60000));
  scratch.write("state/quantlens/autosave/" + locks().front().completeBaseName().toStdString(), "");
  const UserState user(stateFolder + "/quantlens");
  EXPECT_EQ(user.orphans().size(), 0);
  other.kill();
  other.waitForFinished();
  // The next start clears away the lock of the dead process, and only that.
  std::ignore = UserState(stateFolder + "/quantlens");
  EXPECT_EQ(locks().size(), 1);
  EXPECT_EQ(user.orphans().size(), 1);
}

TEST_F(Sessions, RecentFilesSizeAndDocksAreRemembered) {
  {
    MainWindow first(stateFolder);
    EXPECT_FALSE(first.restorePlace());
    first.resize(780, 610);
    first.show();
    first.workbench().open(model);
    finishWork(first);
    first.findChild<QDockWidget *>("Tables")->close();
    ASSERT_TRUE(first.close());
  }
  MainWindow second(stateFolder);
  ASSERT_TRUE(second.restorePlace());
  EXPECT_EQ(second.height(), 610);
  second.show();
  second.findChild<QAbstractButton *>("recentFile")->click();
  finishWork(second);
  EXPECT_FALSE(second.findChild<QDockWidget *>("Tables")->isVisible());
  EXPECT_TRUE(second.findChild<QDockWidget *>("Pipeline")->isVisible());

  auto *menu = second.findChild<QMenu *>("recentMenu");
  Q_EMIT menu->aboutToShow();
  menu->actions().front()->trigger();
  finishWork(second);
  EXPECT_EQ(second.workbench().document()->opening, 2);
  menu->actions().back()->trigger();
  EXPECT_TRUE(UserState(stateFolder).recentFiles().isEmpty());
}

TEST_F(Sessions, AScreenshotLeavesTheUsersStateAlone) {
  qputenv("XDG_STATE_HOME", stateFolder.toUtf8());
  EXPECT_EQ(runProgram("quantlens", {model, "--screenshot", scratch / "shot.png"}), 0);
  qunsetenv("XDG_STATE_HOME");
  EXPECT_FALSE(fs::exists(scratch / "state"));
}

} // namespace
} // namespace quantlens::ui
