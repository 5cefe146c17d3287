#include "tests/ui/WindowFixture.h"

#include "core/support/Error.h"

#include <QAbstractButton>
#include <QMessageBox>
#include <QtCore/qtestsupport_core.h>

#include <semaphore>

namespace quantlens::ui {
namespace {

using ::testing::HasSubstr;

class LostWork : public WindowFixture {
protected:
  LostWork() {
    workbench.open(sample("digits_cnn.tflite"), {.randomCount = 4});
    settle();
  }

  ~LostWork() override {
    workbench.cancel();
    settle();
  }

  /// Runs a pass of the user's, and then takes until `mayEnd` or a cancel; either keeps the pass.
  void startLongWork(bool fails = false) {
    workbench.perform("Thinking", [this, fails](session::Session &session, const Job &job) {
      session.runPasses("tfl-store-float16");
      hasStarted.release();
      while (!job.isCancelled() && !mayEnd.try_acquire_for(std::chrono::milliseconds(2))) {
      }
      if (fails)
        fail("the disk is full");
      return nullptr;
    });
    hasStarted.acquire();
  }

  std::string question() {
    const auto *box = dynamic_cast<QMessageBox *>(QApplication::activeModalWidget());
    return box ? box->text().toStdString() : "";
  }

  void answer(QMessageBox::StandardButton button) {
    QTest::mouseClick(openDialog<QMessageBox>().button(button), Qt::LeftButton);
  }

  bool comesToAsk(const char *words) {
    return QTest::qWaitFor([&] { return question().find(words) != std::string::npos; }, 20000);
  }

  std::binary_semaphore hasStarted{0};
  std::binary_semaphore mayEnd{0};
};

TEST_F(LostWork, WhateverWouldStopWorkInProgressAsksFirst) {
  drop({sample("digits.npz")});
  startLongWork();
  const std::vector<std::function<void()>> threats = {
      [&] { window.close(); },
      [&] { widget<QAbstractButton>("digits_detector.tflite").click(); },
      [&] { widget<QAction>("reload").trigger(); },
      [&] { widget<QAction>("random").trigger(); },
  };
  for (const std::function<void()> &threat : threats) {
    threat();
    EXPECT_THAT(question(), HasSubstr("Thinking is still under way"));
    openDialog<QMessageBox>().close();
  }
  mayEnd.release();
  settle();
  EXPECT_EQ(question(), "");
  EXPECT_TRUE(window.isVisible());
  EXPECT_EQ(stepTitle(), "tfl-store-float16");
  EXPECT_EQ(workbench.document()->opening, 1);
}

TEST_F(LostWork, ClosingWaitsForTheWorkAndThenOffersToSaveIt) {
  startLongWork();
  EXPECT_FALSE(window.close());
  mayEnd.release();
  ASSERT_TRUE(comesToAsk("Save your work"));
  answer(QMessageBox::Cancel);
}

TEST_F(LostWork, WhatStoppedWorkLeavesIsOfferedForSaving) {
  startLongWork();
  widget<QAbstractButton>("digits_detector.tflite").click();
  answer(QMessageBox::Abort);
  ASSERT_TRUE(comesToAsk("Save your work"));
  answer(QMessageBox::Discard);
  settle();
  EXPECT_EQ(state().model.filename(), "digits_detector.tflite");
}

TEST_F(LostWork, AFailureKeepsTheWindowOpen) {
  startLongWork(/*fails=*/true);
  window.close();
  mayEnd.release();
  settle();
  EXPECT_EQ(question(), "");
  EXPECT_EQ(message(), "the disk is full");
}

TEST_F(LostWork, OtherSamplesAskOnlyAboutStepsAfterCalibration) {
  workbench.runPasses("tfl-update-versions");
  workbench.run();
  settle();
  drop({sample("digits.npz")});
  EXPECT_EQ(question(), "");
  ASSERT_FALSE(state().samples.isRandom());

  workbench.run();
  workbench.runPasses("canonicalize");
  settle();
  widget<QAction>("random").trigger();
  EXPECT_THAT(question(), AllOf(HasSubstr("canonicalize"), Not(HasSubstr("versions"))));
  answer(QMessageBox::Cancel);
  settle();
  EXPECT_EQ(stepTitle(), "canonicalize");
}

TEST_F(LostWork, AStepThatAnotherActionDropsIsNamedAndComesBack) {
  workbench.run();
  workbench.runPasses("canonicalize");
  settle();
  workbench.setRecipe({.perTensor = true});
  settle();
  EXPECT_THAT(message(), HasSubstr("dropped “canonicalize”"));
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(stepTitle(), "canonicalize");
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(message(), "");
}

} // namespace
} // namespace quantlens::ui
