#pragma once

#include "core/drawing/Trace.h"
#include "ui/Picture.h"
#include "ui/graph/Camera.h"

#include <QWidget>

#include <limits>
#include <stop_token>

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
  ~GraphView() override { refoldStop_.request_stop(); }

  /// Null if there is no graph to show.
  const drawing::Scene *scene() const;
  /// Of all graphs, as they are folded now. Null until there is a document.
  const std::shared_ptr<const Scenes> &scenes() const { return scenes_; }
  /// The positions of those of `nodes` that are in the scene.
  std::vector<snapshot::Index> inShownGraph(const std::vector<snapshot::NodeId> &nodes) const;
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
  /// Of the scene's groups. The last of them keeps its place on the screen.
  void setFolded(const std::vector<snapshot::Index> &groups, bool folds);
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
  /// Sideways, by at most `farthest` pixels: a tall graph meanders out of a view that goes
  /// straight.
  void driftTowardsCards(double farthest = std::numeric_limits<double>::max());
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
  struct GroupHit {
    snapshot::Index group = snapshot::none;
    bool isFolded = false;
    bool isOnSign = false;
  };

  void showDocument(const Document *previous);
  void keepPlace(const drawing::Scene &before);
  void revealSelection();
  /// Moves sideways only if `cards` would not be seen whole.
  void centreOnCards(const layout::Rect &cards);
  void rememberCall(const snapshot::Node &call);
  void toggle(const std::vector<snapshot::NodeId> &nodes);
  void addToSelection(const QRectF &band);
  void selectNeighbour(bool upstream);
  const drawing::Scene::Item *itemAt(QPointF position) const;
  /// The card of a folded group, or the title of an open one.
  GroupHit groupAt(QPointF position) const;
  /// What a click selects. Of a group the worst op comes last, so that the inspector shows it.
  std::vector<snapshot::NodeId> idsAt(QPointF position) const;
  std::vector<snapshot::NodeId> idsOf(const drawing::Scene::Item &item) const;
  std::vector<snapshot::NodeId> idsOfGroup(snapshot::Index group) const;
  QString tipAt(QPointF position) const;
  void refold();
  void showScenes(std::shared_ptr<const Scenes> scenes);
  /// Returns whether a folded group hides any of `nodes`; if so, it unfolds and `then` follows. A
  /// group all of whose ops are among them stands for them.
  bool unfoldAround(const std::vector<snapshot::Index> &nodes, std::function<void()> then);
  void scrollBy(double dx, double dy);
  void afterMove();

  Workbench &workbench_;
  std::shared_ptr<const Picture> picture_;
  std::shared_ptr<const Scenes> scenes_;
  std::stop_source refoldStop_;
  /// Moves the view once the folding that was last asked for is shown.
  std::function<void(const drawing::Scene &before)> afterRefold_;
  snapshot::Index graph_ = 0;
  std::shared_ptr<const drawing::Scene> part_;
  std::optional<drawing::Trace> trace_;
  std::shared_ptr<const drawing::DifferenceMarks> differences_;
  Camera camera_;
  /// Until the camera is moved, a change of size chooses the first view anew.
  bool isAtFirstView_ = true;
  std::optional<QPointF> grip_;
  bool isDragging_ = false;
  /// The last click has folded or unfolded a group, and a second one must not undo that.
  bool wasClickOnSign_ = false;
  /// While a drag selects instead of panning.
  std::optional<QRectF> band_;
  /// By graph, the call of it that was last selected or opened.
  std::unordered_map<snapshot::Index, snapshot::NodeId> lastCalls_;
};

} // namespace quantlens::ui
