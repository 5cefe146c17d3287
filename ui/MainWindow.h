#pragma once

#include "ui/Commands.h"
#include "ui/DebugCommands.h"
#include "ui/MeasureCommands.h"
#include "ui/RepairCommands.h"
#include "ui/Workbench.h"

#include <QMainWindow>

class QLabel;

namespace quantlens::ui {

class GraphPane;
class InspectorTabs;
class SearchBox;
class StartPage;

/// Arranges the panels around one workbench.
class MainWindow : public QMainWindow {
public:
  MainWindow();
  ~MainWindow() override;

  Workbench &workbench() { return workbench_; }
  /// Returns the graph to its first view, unless it shows a small step, then selects the first
  /// match of `text`, if there is one.
  void showFirstMatch(const QString &text);

protected:
  void resizeEvent(QResizeEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  void addDocks();
  void addToolBar();
  QWidget *makeColourChoice();
  void addMenus();
  void showDocument(const Document *previous);

  Workbench workbench_;
  Commands commands_;
  DebugCommands debug_;
  MeasureCommands measure_;
  RepairCommands repair_;
  InspectorTabs *inspector_;
  QWidget *summaryBar_;
  StartPage *startPage_;
  GraphPane *graph_;
  SearchBox *search_;
  QLabel *summary_;
  QList<QDockWidget *> docks_;
};

} // namespace quantlens::ui
