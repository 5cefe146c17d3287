#pragma once

#include "core/drawing/Trace.h"
#include "ui/Picture.h"
#include "ui/graph/Camera.h"

#include <QWidget>

namespace quantlens::drawing {
struct DifferenceMarks;
}

namespace quantlens::ui {

class Workbench;
struct Document;

/// Shows one graph of the document, and lets the user move about it and select in it.
class GraphView : public QWidget {
  Q_OBJECT
public:
  explicit GraphView(Workbench &workbench);

  /// Null if there is no graph to show.
  const drawing::Scene *scene() const;
  snapshot::Index graphIndex() const { return graph_; }
  const Camera &camera() const { return camera_; }

  void showGraph(snapshot::Index graph);
  /// Shows the first graph that `call` calls.
  void openCall(const snapshot::Node &call);
  /// The call through which a graph was opened, else its first; 0 if nothing calls it.
  snapshot::NodeId callerOf(snapshot::Index graph) const;
  /// Shows a part of the shown graph in its place, until the step changes or an op outside it is
  /// selected. The view starts at the node `centre`; if that is none, it stays where it is.
  void showPart(std::shared_ptr<const drawing::Scene> part, snapshot::Index centre);
  void showWhole();
  bool showsPart() const { return part_ != nullptr; }
  /// It belongs to the scene, so whoever sets it must renew it on `sceneChanged`.
  void setTrace(std::optional<drawing::Trace> trace);
  const drawing::Trace *trace() const { return trace_ ? &*trace_ : nullptr; }
  /// As for a trace. May be null.
  void setDifferences(std::shared_ptr<const drawing::DifferenceMarks> differences);
  const drawing::DifferenceMarks *differences() const { return differences_.get(); }
  /// At the inputs, and large enough to read.
  void showFirstView();
  void fit();
  void zoomBy(double factor);
  void centreOn(layout::Point point);
  /// On the ops that the last small step touched, if there are any.
  void centreOnTouched();

Q_SIGNALS:
  void sceneChanged();
  /// The view starts afresh in a whole graph; `sceneChanged` follows.
  void graphOpened();
  void partLeft();
  void traceChanged();
  void differencesChanged();
  void cameraMoved();

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *event) override;
  void wheelEvent(QWheelEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  void showDocument(const Document *previous);
  void keepPlace(const drawing::Scene &before);
  void revealSelection();
  /// Moves sideways only if `cards` would not be seen whole.
  void centreOnCards(const layout::Rect &cards);
  void rememberCall(const snapshot::Node &call);
  void toggle(snapshot::NodeId node);
  void addToSelection(const QRectF &band);
  void selectNeighbour(bool upstream);
  /// The positions of those of `nodes` that are in the scene.
  std::vector<snapshot::Index> inShownGraph(const std::vector<snapshot::NodeId> &nodes) const;
  const snapshot::Node *nodeAt(QPointF position) const;
  void scrollBy(double dx, double dy);
  /// Sideways, by at most `farthest` pixels: a tall graph meanders out of a view that goes
  /// straight.
  void driftTowardsCards(double farthest);
  void afterMove();

  Workbench &workbench_;
  std::shared_ptr<const Picture> picture_;
  snapshot::Index graph_ = 0;
  std::shared_ptr<const drawing::Scene> part_;
  std::optional<drawing::Trace> trace_;
  std::shared_ptr<const drawing::DifferenceMarks> differences_;
  Camera camera_;
  /// Until the camera is moved, a change of size chooses the first view anew.
  bool isAtFirstView_ = true;
  std::optional<QPointF> grip_;
  bool isDragging_ = false;
  /// While a drag selects instead of panning.
  std::optional<QRectF> band_;
  /// By graph, the call of it that was last selected or opened.
  std::unordered_map<snapshot::Index, snapshot::NodeId> lastCalls_;
};

} // namespace quantlens::ui
