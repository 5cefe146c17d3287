#pragma once

#include "ui/beside/Beside.h"

class QAbstractItemView;
class QAction;
class QLabel;
class QMenu;
class QTabWidget;

namespace quantlens::ui {

class Commands;
class GraphPane;

/// The ways to put something beside the graph: the View menu, a step's own menu, and a drop.
class BesideCommands : public QObject {
public:
  BesideCommands(Workbench &workbench, Commands &commands, QWidget *window);

  Beside &beside() { return beside_; }
  /// Where the second graph and the list go, once they are first needed. A bar goes below `pane`,
  /// which must stand in a column.
  void furnish(GraphPane &pane, QTabWidget &tabs);
  void addMenu(QMenu &parent);
  /// Gives each row a context menu.
  void offerOn(QAbstractItemView &steps);

protected:
  /// Takes a model that is dropped on the left half of the graph.
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  void updateActions();
  void askForModel(const QString &title);
  void showDropZone(bool isAimedAt);

  Workbench &workbench_;
  Commands &commands_;
  QWidget *window_;
  Beside beside_;
  QAction *previous_;
  QAction *pin_;
  QAction *reference_;
  QAction *file_;
  QAction *previousDifference_;
  QAction *nextDifference_;
  QAction *close_;
  GraphPane *pane_ = nullptr;
  /// Empty once it has been called.
  std::function<void()> furnish_;
  QLabel *dropZone_ = nullptr;
};

} // namespace quantlens::ui
