#include "ui/graph/GraphView.h"

#include "core/drawing/Card.h"
#include "core/drawing/Labels.h"
#include "core/drawing/Paint.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/PainterCanvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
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

/// The nodes whose cards are in or near `area`, in the order in which the eye holds on to them: an
/// input at the top of the graph, then ops before casts, which come and go, the most central first.
std::vector<Index> landmarks(const Scene &scene, const Rect &area) {
  std::vector<Index> nodes;
  for (const int item : scene.itemIndex.within(area.grown(area.width(), area.height())))
    if (!scene.items[item].isStub())
      nodes.push_back(scene.items[item].node);
  std::ranges::sort(nodes, {}, [&](Index node) {
    const Rect &card = scene.cardOf(node).rect;
    const NodeKind kind = scene.graph->nodes[node].kind;
    const bool isEntrance = kind == NodeKind::Input && card.top == scene.bounds.top;
    return std::tuple(
        !card.intersects(area), !isEntrance, kind != NodeKind::Op,
        std::hypot(card.centre().x - area.centre().x, card.centre().y - area.centre().y));
  });
  return nodes;
}

/// The x of the highest card that leads somewhere; of several, an input's.
double entranceOf(const Scene &scene) {
  const auto first = std::ranges::min_element(scene.wires, {}, [&](const Scene::Wire &wire) {
    const Scene::Item &item = scene.items[wire.from];
    return std::pair(item.rect.top, scene.graph->nodes[item.node].kind != NodeKind::Input);
  });
  return first == scene.wires.end() ? 0 : first->route.front().x;
}

Point topOf(const Scene::Item &card) {
  return {card.rect.centre().x, card.rect.top};
}

} // namespace

GraphView::GraphView(Workbench &workbench) : workbench_(workbench) {
  setObjectName("graph");
  setAccessibleName("Graph");
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(200, 120);
  connect(&workbench, &Workbench::documentChanged, this, &GraphView::showDocument);
  connect(&workbench, &Workbench::selectionChanged, this, &GraphView::revealSelection);
}

const Scene *GraphView::scene() const {
  const bool exists = picture_ && graph_ < std::ssize(picture_->snapshot().graphs);
  return exists ? &picture_->scene(graph_) : nullptr;
}

void GraphView::showDocument(const Document *previous) {
  const Document &document = *workbench_.document();
  if (document.picture == picture_)
    return;
  // `previous` keeps this alive.
  const Scene *before = scene();
  picture_ = document.picture;
  if (!before || previous->opening != document.opening || !scene()) {
    showGraph(0);
    return;
  }
  keepPlace(*before);
  Q_EMIT sceneChanged();
}

void GraphView::keepPlace(const Scene &before) {
  const Rect area = camera_.visibleArea();
  std::vector<Index> anchors = landmarks(before, area);
  const auto counterpart = [&](Index node) {
    return picture_->counterpartOf(before.graph->nodes[node]);
  };
  const auto selected = std::ranges::find_if(anchors, [&](Index node) {
    return counterpart(node) == workbench_.selection() && before.cardOf(node).rect.intersects(area);
  });
  if (workbench_.selection() != 0 && selected != anchors.end())
    std::rotate(anchors.begin(), selected, selected + 1);

  for (const Index anchor : anchors)
    if (const std::optional<Location> now = picture_->locate(counterpart(anchor))) {
      graph_ = now->graph;
      camera_.setBounds(scene()->bounds);
      camera_.pin(topOf(scene()->cardOf(now->node)),
                  camera_.toScreen(topOf(before.cardOf(anchor))));
      afterMove();
      return;
    }
  showFirstView();
}

void GraphView::showGraph(Index graph) {
  graph_ = graph;
  showFirstView();
  Q_EMIT sceneChanged();
}

void GraphView::showFirstView() {
  if (const Scene *shown = scene()) {
    camera_.setBounds(shown->bounds);
    camera_.showStart(entranceOf(*shown));
  }
  afterMove();
  isAtFirstView_ = true;
}

void GraphView::fit() {
  camera_.fit();
  afterMove();
}

void GraphView::zoomBy(double factor) {
  camera_.zoomAt(camera_.screenCentre(), camera_.zoom() * factor);
  afterMove();
}

void GraphView::centreOn(Point point) {
  camera_.pin(point, camera_.screenCentre());
  afterMove();
}

void GraphView::scrollBy(double dx, double dy) {
  camera_.panBy(dx, dy);
  if (dx == 0)
    driftTowardsCards(std::abs(dy) / 2);
  afterMove();
}

void GraphView::driftTowardsCards(double farthest) {
  const Rect area = camera_.visibleArea();
  const auto cards = scene() ? scene()->cardsBetween(area.top, area.bottom) : std::nullopt;
  if (!cards)
    return;
  const auto [least, most] = std::minmax({cards->left - area.left, cards->right - area.right});
  const double astray = std::clamp(0.0, least, most) * camera_.zoom();
  camera_.panBy(std::clamp(astray, -farthest, farthest), 0);
}

void GraphView::afterMove() {
  isAtFirstView_ = false;
  update();
  Q_EMIT cameraMoved();
}

Index GraphView::selectedNode() const {
  const auto at = picture_ ? picture_->locate(workbench_.selection()) : std::nullopt;
  return at && at->graph == graph_ ? at->node : none;
}

void GraphView::revealSelection() {
  update();
  const auto at = picture_ ? picture_->locate(workbench_.selection()) : std::nullopt;
  if (!at)
    return;
  if (at->graph != graph_)
    showGraph(at->graph);
  const Rect &card = scene()->cardOf(at->node).rect;
  const Rect area = camera_.visibleArea();
  // What was clicked stays under the pointer, even at the edge.
  if (grip_ ? area.intersects(card) : area.united(card) == area)
    return;
  if (camera_.zoom() < drawing::smallestZoomForText)
    camera_.zoomAt({}, 1);
  const bool fitsSideways = area.left < card.left && card.right < area.right &&
                            camera_.visibleArea().width() == area.width();
  centreOn({fitsSideways ? area.centre().x : card.centre().x, card.centre().y});
}

void GraphView::selectNeighbour(bool upstream) {
  const Scene *shown = scene();
  if (!shown || shown->items.empty())
    return;
  const Index selected = selectedNode();
  if (selected == none) {
    if (const auto nodes = landmarks(*shown, camera_.visibleArea()); !nodes.empty())
      workbench_.select(shown->graph->nodes[nodes.front()].id);
    return;
  }
  const int item = shown->itemOfNode[selected];
  for (const int index : shown->wireIndex.within(shown->items[item].rect))
    if (const Scene::Wire &wire = shown->wires[index]; (upstream ? wire.to : wire.from) == item) {
      workbench_.select(shown->graph->nodes[shown->items[upstream ? wire.from : wire.to].node].id);
      return;
    }
}

const Node *GraphView::nodeAt(QPointF position) const {
  const Scene::Item *item =
      scene() ? scene()->itemAt(camera_.toScene(toPoint(position)), 2 / camera_.zoom()) : nullptr;
  return item ? &scene()->graph->nodes[item->node] : nullptr;
}

bool GraphView::event(QEvent *event) {
  if (event->type() == QEvent::ToolTip) {
    const auto *help = static_cast<QHelpEvent *>(event);
    const Node *node = nodeAt(help->pos());
    const QString text = node ? toQt(drawing::labelOf(*node) + "\n" + node->name) : QString();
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

void GraphView::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  painter.fillRect(rect(), toQColor(drawing::palette::background));
  if (!scene() || scene()->items.empty()) {
    painter.drawText(rect(), Qt::AlignCenter, "This graph is empty.");
    return;
  }
  // Whole pixels keep lines and text from shimmering as the view moves.
  const Point origin = camera_.toScreen({});
  painter.translate(std::round(origin.x) + 0.5, std::round(origin.y) + 0.5);
  painter.scale(camera_.zoom(), camera_.zoom());
  PainterCanvas canvas(painter);
  drawing::paint(*scene(), {camera_.visibleArea(), camera_.zoom(), selectedNode()}, canvas);
}

void GraphView::resizeEvent(QResizeEvent *) {
  camera_.setViewport({static_cast<double>(width()), static_cast<double>(height())});
  if (isAtFirstView_)
    showFirstView();
  else
    afterMove();
}

void GraphView::mousePressEvent(QMouseEvent *event) {
  grip_ = event->position();
  isDragging_ = false;
}

void GraphView::mouseMoveEvent(QMouseEvent *event) {
  if (!grip_) {
    setCursor(nodeAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    return;
  }
  const QPointF travel = *grip_ - event->position();
  if (!isDragging_ && travel.manhattanLength() < QApplication::startDragDistance() / 2.0)
    return;
  isDragging_ = true;
  grip_ = event->position();
  setCursor(Qt::ClosedHandCursor);
  camera_.panBy(travel.x(), travel.y());
  afterMove();
}

void GraphView::mouseReleaseEvent(QMouseEvent *event) {
  if (grip_ && !isDragging_ && event->button() == Qt::LeftButton) {
    const Node *node = nodeAt(event->position());
    workbench_.select(node ? node->id : 0);
  }
  grip_.reset();
  unsetCursor();
}

void GraphView::mouseDoubleClickEvent(QMouseEvent *event) {
  const Node *node = nodeAt(event->position());
  if (node && !node->callees.empty()) {
    showGraph(node->callees.front());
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
