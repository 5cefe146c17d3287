#pragma once

#include "core/drawing/Trace.h"

#include <QObject>

#include <stop_token>

class QAction;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// Narrows the graph to what matters: by tracing, which fades the rest, or by isolating, which
/// leaves it out. Both hold on to their ops while the selection and the step change.
class FocusCommands : public QObject {
  Q_OBJECT
public:
  struct Actions {
    QAction *upstream;
    QAction *downstream;
    QAction *bothWays;
    QAction *isolate;
    QAction *isolateChain;
    QAction *widen;
    QAction *narrow;
    /// Ends the trace if there is one, else the isolation.
    QAction *leave;
  };

  FocusCommands(Workbench &workbench, GraphView &view, QWidget *pane);
  ~FocusCommands() override { layoutStop_.request_stop(); }

  const Actions &actions() const { return actions_; }
  /// What is traced and isolated, in words; empty if nothing is.
  QString describe() const;
  bool isTracing() const { return !traced_.empty(); }
  bool isIsolating() const { return !isolated_.empty(); }

Q_SIGNALS:
  void changed();

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  /// Only their ids and origins, by which they are found in any step.
  using Anchors = std::vector<snapshot::Node>;

  Anchors anchorsOf(const std::vector<snapshot::NodeId> &nodes) const;
  /// In the shown graph.
  std::vector<snapshot::Index> positionsOf(const Anchors &anchors) const;
  QString nameOf(const Anchors &anchors) const;
  std::vector<snapshot::NodeId> selectedChain() const;
  void trace(drawing::Direction direction);
  void retrace();
  void isolate(const std::vector<snapshot::NodeId> &nodes, int distance);
  void layOutPart(int distance, bool keepsPlace);
  void forgetPart();
  void leave();
  void refresh();

  Workbench &workbench_;
  GraphView &view_;
  Actions actions_{};
  Anchors traced_;
  drawing::Direction direction_ = drawing::Direction::Both;
  Anchors isolated_;
  int distance_ = 0;
  std::stop_source layoutStop_;
};

} // namespace quantlens::ui
