#pragma once

#include <QFrame>

class QLabel;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// The calls that lead to the shown graph, each a link to its op. Hidden if nothing calls the
/// graph.
class Breadcrumb : public QFrame {
public:
  Breadcrumb(Workbench &workbench, const GraphView &view, QAction *leaveCall);

private:
  void listCalls();

  Workbench &workbench_;
  const GraphView &view_;
  QLabel *path_;
};

} // namespace quantlens::ui
