#pragma once

#include "tests/testing/Testing.h"
#include "ui/MainWindow.h"
#include "ui/graph/GraphView.h"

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
  void clickRow(QAbstractItemView &table, int row);
  void clickButton(const char *name);
  void clickNode(snapshot::NodeId id, Qt::KeyboardModifiers modifiers = {});
  /// The inspector's first link that reads `text` and comes after the words `after`.
  void clickLink(const QString &text, const QString &after = {});
  void showTab(const QString &name);
  /// Brings up the tab of that name, and returns its table once that has rows.
  QAbstractItemView &showTable(const QString &name);
  void chooseFile(const std::filesystem::path &path);
  /// In the samples dialog, which it then accepts if it can.
  void chooseSamples(const std::filesystem::path &path);
  void awaitSamplePreview();
  void drop(const std::vector<std::filesystem::path> &paths);
  /// From the start page, with its samples.
  void openClassifier();
  /// Writes `text` as a .mlir file and opens that.
  void openText(std::string_view text);

  const session::State &state() { return workbench.document()->state; }
  std::string stepTitle() { return state().steps[state().current].title; }
  const snapshot::Node &selected();
  /// In the graph that is shown.
  snapshot::NodeId firstOf(std::string_view type);
  /// Just inside the top of its card, which stays put however the card grows.
  QPoint placeOf(snapshot::NodeId id);
  /// The colour of its card's head, as painted.
  QRgb fillOf(snapshot::NodeId id);
  static std::string cellOf(const QAbstractItemView &table, int row, int column);
  /// What a label reads, without its markup.
  std::string textOf(const char *label);
  /// Empty if no message is shown.
  std::string message();
  std::string inspectorText();

  testing::ScratchFolder scratch;
  MainWindow window;
  Workbench &workbench = window.workbench();
  GraphView &view = widget<GraphView>();
};

} // namespace quantlens::ui
