#pragma once

#include "ui/Picture.h"
#include "ui/graph/Camera.h"

#include <QWidget>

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
  /// At the inputs, and large enough to read.
  void showFirstView();
  void fit();
  void zoomBy(double factor);
  void centreOn(layout::Point point);

Q_SIGNALS:
  void sceneChanged();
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
  void selectNeighbour(bool upstream);
  /// In the graph that is shown; `none` if the selection is elsewhere.
  snapshot::Index selectedNode() const;
  const snapshot::Node *nodeAt(QPointF position) const;
  void scrollBy(double dx, double dy);
  /// Sideways, by at most `farthest` pixels: a tall graph meanders out of a view that goes
  /// straight.
  void driftTowardsCards(double farthest);
  void afterMove();

  Workbench &workbench_;
  std::shared_ptr<const Picture> picture_;
  snapshot::Index graph_ = 0;
  Camera camera_;
  /// Until the camera is moved, a change of size chooses the first view anew.
  bool isAtFirstView_ = true;
  std::optional<QPointF> grip_;
  bool isDragging_ = false;
};

} // namespace quantlens::ui
