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
#include <unordered_set>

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
  return tip;
}

} // namespace

const Scene::Item *GraphView::itemAt(QPointF position) const {
  return scene() ? scene()->itemAt(camera_.toScene(toPoint(position)), 2 / camera_.zoom())
                 : nullptr;
}

QString GraphView::tipAt(QPointF position) const {
  const std::vector<NodeId> nodes = idsAt(position);
  if (nodes.empty())
    return {};
  const Node &node = *picture_->find(nodes.back());
  const std::string tip = tipFor(node, workbench_.diagnosis());
  const GroupHit hit = groupAt(position);
  if (hit.group == none)
    return toQt(tip + node.name);
  const bool hasNews = std::ranges::count(tip, '\n') > 1;
  const std::string &path = scene()->groups->all[hit.group].path;
  return toQt(path.substr(0, path.find(';')) + "\n" + (hasNews ? "Worst: " + tip : "") +
              (hit.isFolded ? "Double-click to unfold" : "Double-click to fold"));
}

bool GraphView::event(QEvent *event) {
  if (event->type() == QEvent::ToolTip) {
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(tipAt(help->pos()).trimmed()), this);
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

void GraphView::toggle(const std::vector<NodeId> &nodes) {
  const std::unordered_set<NodeId> toggled(nodes.begin(), nodes.end());
  std::vector<NodeId> selected = workbench_.selectedNodes();
  if (std::erase_if(selected, [&](NodeId node) { return toggled.contains(node); }) < nodes.size())
    selected.insert(selected.end(), nodes.begin(), nodes.end());
  workbench_.selectAll(selected);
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
      std::ranges::copy(idsOf(item), std::back_inserter(nodes));
  workbench_.selectAll(nodes);
}

void GraphView::mousePressEvent(QMouseEvent *event) {
  grip_ = event->position();
  isDragging_ = false;
  if (event->button() != Qt::RightButton)
    return;
  // The context menu that follows is about the selection, and takes the release.
  const std::vector<NodeId> &selected = workbench_.selectedNodes();
  const std::unordered_set<NodeId> isSelected(selected.begin(), selected.end());
  if (const std::vector<NodeId> nodes = idsAt(event->position());
      !std::ranges::all_of(nodes, [&](NodeId node) { return isSelected.contains(node); }))
    workbench_.selectAll(nodes);
  grip_.reset();
}

void GraphView::mouseMoveEvent(QMouseEvent *event) {
  if (!grip_) {
    const bool isOnTarget = itemAt(event->position()) || groupAt(event->position()).group != none;
    setCursor(isOnTarget ? Qt::PointingHandCursor : Qt::ArrowCursor);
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
    const GroupHit hit = groupAt(event->position());
    const std::vector<NodeId> nodes = idsAt(event->position());
    wasClickOnSign_ = hit.isOnSign;
    if (hit.isOnSign)
      setFolded({hit.group}, !hit.isFolded);
    else if (!addsToSelection(*event))
      workbench_.selectAll(nodes);
    else if (!nodes.empty())
      toggle(nodes);
  }
  grip_.reset();
  unsetCursor();
}

void GraphView::mouseDoubleClickEvent(QMouseEvent *event) {
  if (addsToSelection(*event) || event->button() != Qt::LeftButton) {
    mousePressEvent(event);
    return;
  }
  if (std::exchange(wasClickOnSign_, false))
    return;
  if (const GroupHit hit = groupAt(event->position()); hit.group != none) {
    // The first click has selected all its ops.
    workbench_.select(0);
    setFolded({hit.group}, !hit.isFolded);
    return;
  }
  const Scene::Item *item = itemAt(event->position());
  if (item && !scene()->graph->nodes[item->node].callees.empty()) {
    openCall(scene()->graph->nodes[item->node]);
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
