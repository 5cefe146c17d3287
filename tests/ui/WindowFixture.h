#pragma once

#include "tests/testing/Testing.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

class QAbstractItemView;

namespace quantlens::ui {

/// The real window, and the things that a user does to it.
class WindowFixture : public ::testing::Test {
protected:
  WindowFixture();

  static std::filesystem::path sample(std::string_view name);
  /// Returns the exit status; what it wrote to stderr is in `scratch / "stderr"`.
  int runProgram(std::string_view name, const std::vector<std::string> &arguments);

  template <typename Widget>
  Widget &widget(const QString &name = {}) {
    auto *found = window.findChild<Widget *>(name);
    if (!found)
      throw std::logic_error("the window has no " + name.toStdString());
    return *found;
  }
  template <typename Dialog>
  Dialog &openDialog() {
    auto *dialog = dynamic_cast<Dialog *>(QApplication::activeModalWidget());
    if (!dialog)
      throw std::logic_error("the expected dialog is not open");
    return *dialog;
  }

  /// All of these wait until the work that they cause is done.
  void settle();
  void clickTool(const char *action);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void clickRow(QAbstractItemView &view, int row);
  void chooseFile(const std::filesystem::path &path);
  /// From the start page, with its samples.
  void openClassifier();
  /// Writes `text` as a .mlir file and opens that.
  void openText(std::string_view text);

  const session::State &state() { return workbench.document()->state; }
  std::string stepTitle() { return state().steps[state().current].title; }
  /// Empty if no message is shown.
  std::string message();
  std::string inspectorText();

  testing::ScratchFolder scratch;
  MainWindow window;
  Workbench &workbench = window.workbench();
};

} // namespace quantlens::ui
