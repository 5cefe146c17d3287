#pragma once

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QToolButton;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// The graph with its minimap, below a bar that holds the way back from a call, the subgraph
/// chooser, the legend and the zoom. Its `actions()` are those of the zoom.
class GraphPane : public QWidget {
public:
  explicit GraphPane(Workbench &workbench);

  GraphView &view() { return *view_; }
  /// Opening the selected call, and returning from it.
  QList<QAction *> callActions() const { return {openCall_, leaveCall_}; }

private:
  void addZoomControls(QBoxLayout &bar);
  void addCallControls(QBoxLayout &bar);
  void updateCallControls();
  void listGraphs();

  Workbench &workbench_;
  GraphView *view_;
  QComboBox *chooser_;
  QAction *openCall_ = nullptr;
  QAction *leaveCall_ = nullptr;
  QToolButton *back_ = nullptr;
};

} // namespace quantlens::ui
