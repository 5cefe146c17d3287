#pragma once

#include <QWidget>

class QBoxLayout;
class QComboBox;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// The graph with its minimap, below a bar that holds the subgraph chooser, the legend and the
/// zoom. Its `actions()` are those of the zoom.
class GraphPane : public QWidget {
public:
  explicit GraphPane(Workbench &workbench);

  GraphView &view() { return *view_; }

private:
  void addZoomControls(QBoxLayout &bar);
  void listGraphs();

  GraphView *view_;
  QComboBox *chooser_;
};

} // namespace quantlens::ui
