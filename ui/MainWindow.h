#pragma once

#include "ui/Commands.h"
#include "ui/DebugCommands.h"
#include "ui/MeasureCommands.h"
#include "ui/RepairCommands.h"
#include "ui/SessionCommands.h"
#include "ui/UserState.h"
#include "ui/Workbench.h"

#include <QMainWindow>

class QLabel;

namespace quantlens::ui {

class Beside;
class BesideCommands;
class GraphPane;
class InspectorTabs;
class SearchBox;
class StartPage;

/// Arranges the panels around one workbench.
class MainWindow : public QMainWindow {
public:
  /// Habits and autosaves are kept in `stateFolder`; nowhere if that is empty.
  explicit MainWindow(const QString &stateFolder = {});
  ~MainWindow() override;

  Workbench &workbench() { return workbench_; }
  Beside &beside();
  /// Returns the graph to its first view, unless it shows a small step, then selects the first
  /// match of `text`, if there is one.
  void showFirstMatch(const QString &text);

  /// Returns whether there was a size and place to go back to.
  bool restorePlace();

protected:
  void closeEvent(QCloseEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  void addDocks();
  void addToolBar();
  QWidget *makeColourChoice();
  void addMenus();
  void showDocument(const Document *previous);

  /// Before the workbench, so that the autosave is removed only once the worker has ended.
  UserState user_;
  Workbench workbench_;
  Commands commands_;
  DebugCommands debug_;
  MeasureCommands measure_;
  RepairCommands repair_;
  SessionCommands sessions_;
  std::unique_ptr<BesideCommands> beside_;
  InspectorTabs *inspector_;
  QWidget *summaryBar_;
  StartPage *startPage_;
  GraphPane *graph_;
  SearchBox *search_;
  QLabel *summary_;
  QList<QDockWidget *> docks_;
  bool mayClose_ = false;
};

} // namespace quantlens::ui
