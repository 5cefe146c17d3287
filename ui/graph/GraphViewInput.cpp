// What the mouse and the keys do in the graph.

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/snapshot/Targets.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>

#include <cmath>
#include <limits>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Scene;
using layout::Point;
using layout::Rect;

namespace {

constexpr double keyStep = 80;

Point toPoint(QPointF point) {
  return {point.x(), point.y()};
}

bool addsToSelection(const QMouseEvent &event) {
  return event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier);
}

std::string tipFor(const Node &node, const Diagnosis &diagnosis) {
  std::string tip = drawing::labelOf(node) + "\n";
  if (const LayerError *layer = diagnosis.errors ? diagnosis.errors->layerOf(node.id) : nullptr)
    tip += drawing::describeSqnr(*layer) + "\n";
  if (diagnosis.findings)
    for (const Finding &finding : diagnosis.findings->found)
      if (std::ranges::count(finding.nodes, node.id) > 0)
        tip += std::string(nameOf(finding.severity)) + ": " + finding.id + "\n";
  return tip + node.name;
}

} // namespace

const Node *GraphView::nodeAt(QPointF position) const {
  const Scene::Item *item =
      scene() ? scene()->itemAt(camera_.toScene(toPoint(position)), 2 / camera_.zoom()) : nullptr;
  return item ? &scene()->graph->nodes[item->node] : nullptr;
}

bool GraphView::event(QEvent *event) {
  if (event->type() == QEvent::ToolTip) {
    const auto *help = static_cast<QHelpEvent *>(event);
    const Node *node = nodeAt(help->pos());
    const QString text = node ? toQt(tipFor(*node, workbench_.diagnosis())) : QString();
    QToolTip::showText(help->globalPos(), plainToolTip(text.trimmed()), this);
    return true;
  }
  if (event->type() == QEvent::NativeGesture) {
    const auto *gesture = static_cast<QNativeGestureEvent *>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) {
      camera_.zoomAt(toPoint(gesture->position()), camera_.zoom() * (1 + gesture->value()));
      afterMove();
      return true;
    }
  }
  return QWidget::event(event);
}

void GraphView::toggle(NodeId node) {
  std::vector<NodeId> nodes = workbench_.selectedNodes();
  if (std::erase(nodes, node) == 0)
    nodes.push_back(node);
  workbench_.selectAll(nodes);
}

void GraphView::addToSelection(const QRectF &band) {
  if (!scene())
    return;
  const Point first = camera_.toScene(toPoint(band.topLeft()));
  const Point last = camera_.toScene(toPoint(band.bottomRight()));
  const Rect area{first.x, first.y, last.x, last.y};
  std::vector<int> items = scene()->itemIndex.within(area);
  std::ranges::sort(items);
  std::vector<NodeId> nodes = workbench_.selectedNodes();
  for (const int index : items)
    if (const Scene::Item &item = scene()->items[index];
        !item.isStub() && item.rect.intersects(area))
      nodes.push_back(scene()->graph->nodes[item.node].id);
  workbench_.selectAll(nodes);
}

void GraphView::mousePressEvent(QMouseEvent *event) {
  grip_ = event->position();
  isDragging_ = false;
  if (event->button() != Qt::RightButton)
    return;
  // The context menu that follows is about the selection, and takes the release.
  const Node *node = nodeAt(event->position());
  if (node && std::ranges::count(workbench_.selectedNodes(), node->id) == 0)
    workbench_.select(node->id);
  grip_.reset();
}

void GraphView::mouseMoveEvent(QMouseEvent *event) {
  if (!grip_) {
    setCursor(nodeAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    return;
  }
  const QPointF travel = *grip_ - event->position();
  if (!isDragging_ && travel.manhattanLength() < QApplication::startDragDistance() / 2.0)
    return;
  const bool begins = !std::exchange(isDragging_, true);
  if (band_ || (begins && addsToSelection(*event))) {
    band_ = QRectF(*grip_, event->position()).normalized();
    update();
    return;
  }
  grip_ = event->position();
  setCursor(Qt::ClosedHandCursor);
  camera_.panBy(travel.x(), travel.y());
  afterMove();
}

void GraphView::mouseReleaseEvent(QMouseEvent *event) {
  if (band_) {
    addToSelection(*std::exchange(band_, std::nullopt));
  } else if (grip_ && !isDragging_ && event->button() == Qt::LeftButton) {
    const Node *node = nodeAt(event->position());
    if (!addsToSelection(*event))
      workbench_.select(node ? node->id : 0);
    else if (node)
      toggle(node->id);
  }
  grip_.reset();
  unsetCursor();
}

void GraphView::mouseDoubleClickEvent(QMouseEvent *event) {
  if (addsToSelection(*event) || event->button() != Qt::LeftButton) {
    mousePressEvent(event);
    return;
  }
  const Node *node = nodeAt(event->position());
  if (node && !node->callees.empty()) {
    openCall(*node);
    return;
  }
  camera_.zoomAt(toPoint(event->position()), std::max(1.0, camera_.zoom()));
  driftTowardsCards(std::numeric_limits<double>::max());
  afterMove();
}

void GraphView::wheelEvent(QWheelEvent *event) {
  const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    camera_.zoomAt(toPoint(event->position()), camera_.zoom() * std::pow(1.2, notches.y()));
    afterMove();
    return;
  }
  QPointF travel = -1.5 * keyStep * notches;
  if (event->modifiers().testFlag(Qt::ShiftModifier))
    travel = travel.transposed();
  scrollBy(travel.x(), travel.y());
}

void GraphView::keyPressEvent(QKeyEvent *event) {
  const int key = event->key();
  if (event->modifiers().testFlag(Qt::ControlModifier) &&
      (key == Qt::Key_Up || key == Qt::Key_Down)) {
    selectNeighbour(key == Qt::Key_Up);
    return;
  }
  const double page = 0.85 * height();
  switch (key) {
  case Qt::Key_Left: scrollBy(-keyStep, 0); break;
  case Qt::Key_Right: scrollBy(keyStep, 0); break;
  case Qt::Key_Up: scrollBy(0, -keyStep); break;
  case Qt::Key_Down: scrollBy(0, keyStep); break;
  case Qt::Key_PageUp: scrollBy(0, -page); break;
  case Qt::Key_PageDown: scrollBy(0, page); break;
  case Qt::Key_Home: showFirstView(); break;
  case Qt::Key_End:
    if (scene() && !scene()->items.empty())
      centreOn(std::ranges::max_element(scene()->items, {}, [](const auto &item) {
                 return item.rect.bottom;
               })->rect.centre());
    break;
  case Qt::Key_Escape: workbench_.select(0); break;
  default: QWidget::keyPressEvent(event);
  }
}

} // namespace quantlens::ui
