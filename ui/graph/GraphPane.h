#pragma once

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QSplitter;

namespace quantlens::ui {

class FocusCommands;
class FoldCommands;
class GraphView;
class Workbench;

/// The graph with its minimap, below the breadcrumb and a bar that holds the subgraph chooser, the
/// legend and the zoom. Its `actions()` are those of the zoom.
class GraphPane : public QWidget {
public:
  explicit GraphPane(Workbench &workbench);

  GraphView &view() { return *view_; }
  /// Opening the selected call, and returning from it.
  QList<QAction *> callActions() const { return {openCall_, leaveCall_}; }
  /// Tracing and isolating.
  QList<QAction *> focusActions() const;
  /// For the selection, and for the whole graph.
  QList<QAction *> selectionFoldActions() const;
  QList<QAction *> foldActions() const;
  /// Takes `side` in to the left of the graph, and `title` above the graph. Neither takes room
  /// while it is hidden.
  void putBeside(QWidget *side, QWidget *title);

private:
  void addZoomControls(QBoxLayout &bar);
  void addFoldControls(QBoxLayout &bar);
  void addCallControls();
  void updateCallControls();
  void listGraphs();

  Workbench &workbench_;
  GraphView *view_;
  QComboBox *chooser_;
  FocusCommands *focus_;
  FoldCommands *folds_;
  QSplitter *sides_ = nullptr;
  QAction *openCall_ = nullptr;
  QAction *leaveCall_ = nullptr;
};

} // namespace quantlens::ui
