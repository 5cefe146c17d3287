#include "tests/ui/WindowFixture.h"

#include "ui/Strings.h"
#include "ui/Style.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QTextBrowser>
#include <QToolBar>
#include <QtWidgets/qtestsupport_widgets.h>

namespace quantlens::ui {

WindowFixture::WindowFixture() {
  for (QAbstractItemView *view : window.findChildren<QAbstractItemView *>())
    new QAbstractItemModelTester(view->model(),
                                 QAbstractItemModelTester::FailureReportingMode::Fatal, view);
  window.resize(1366, 768);
  window.show();
  settle();
}

std::filesystem::path WindowFixture::sample(std::string_view name) {
  return testing::sourcePath("resources/samples") / name;
}

int WindowFixture::runProgram(std::string_view name, const std::vector<std::string> &arguments) {
  QStringList words;
  for (const std::string &argument : arguments)
    words.append(toQt(argument));
  QProcess process;
  process.setStandardErrorFile(toQt(scratch / "stderr"));
  process.start(toQt(testing::programPath(name)), words);
  return process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit
             ? process.exitCode()
             : -1;
}

void WindowFixture::settle() {
  QApplication::processEvents();
  while (workbench.isBusy())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  // No window manager hands the keyboard back after a dialog.
  if (!QApplication::activeModalWidget()) {
    window.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
  }
}

void WindowFixture::clickTool(const char *action) {
  QTest::mouseClick(widget<QToolBar>().widgetForAction(&widget<QAction>(action)), Qt::LeftButton);
  settle();
}

void WindowFixture::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window.windowHandle(), key, modifiers);
  settle();
}

void WindowFixture::clickRow(QAbstractItemView &view, int row) {
  const QModelIndex index = view.model()->index(row, 0);
  view.scrollTo(index);
  const QRect cell = view.visualRect(index) & view.viewport()->rect();
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, cell.center());
  settle();
}

void WindowFixture::chooseFile(const std::filesystem::path &path) {
  auto *name = openDialog<QFileDialog>().findChild<QLineEdit *>("fileNameEdit");
  QTest::keyClick(name, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(name, toQt(path));
  QTest::keyClick(name, Qt::Key_Return);
  settle();
}

void WindowFixture::openClassifier() {
  QTest::mouseClick(&widget<QPushButton>("digits_cnn.tflite"), Qt::LeftButton);
  settle();
  ASSERT_EQ(message(), "");
}

void WindowFixture::openText(std::string_view text) {
  workbench.open(scratch.write("model.mlir", text));
  settle();
  ASSERT_EQ(message(), "");
}

std::string WindowFixture::message() {
  const auto &label = widget<QLabel>("message");
  return label.isVisible() ? label.text().toStdString() : "";
}

std::string WindowFixture::inspectorText() {
  return widget<QTextBrowser>("inspector").toPlainText().toStdString();
}

} // namespace quantlens::ui

int main(int argc, char **argv) {
  ::testing::InitGoogleTest(&argc, argv);
  // File dialogs save their state; keep that, and the user's desktop, out of it.
  const quantlens::testing::ScratchFolder home;
  qputenv("XDG_CONFIG_HOME", home.path().c_str());
  qputenv("XDG_RUNTIME_DIR", home.path().c_str());
  std::filesystem::permissions(home.path(), std::filesystem::perms::owner_all);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  quantlens::ui::silencePlatformNotes();
  const QApplication application(argc, argv);
  quantlens::ui::applyStyle();
  return RUN_ALL_TESTS();
}
