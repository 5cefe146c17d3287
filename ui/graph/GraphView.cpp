#include "ui/graph/GraphView.h"

#include "core/drawing/Card.h"
#include "core/drawing/Frames.h"
#include "core/drawing/Paint.h"
#include "ui/Diagnosis.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/PainterCanvas.h"

#include <QPainter>

#include <cmath>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Scene;
using layout::Point;
using layout::Rect;

namespace {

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
  connect(&workbench, &Workbench::foldingChanged, this, &GraphView::refold);
  connect(&workbench, &Workbench::diagnosisChanged, this, qOverload<>(&QWidget::update));
  connect(&workbench, &Workbench::colouringChanged, this, qOverload<>(&QWidget::update));
}

const Scene *GraphView::scene() const {
  if (part_)
    return part_.get();
  const bool exists = picture_ && graph_ < std::ssize(picture_->snapshot().graphs);
  return exists ? &scenes_->all[graph_] : nullptr;
}

void GraphView::showDocument(const Document *previous) {
  const Document &document = *workbench_.document();
  const std::shared_ptr<const Scenes> kept = scenes_;
  const Scene *before = scene();
  const bool isRedrawn = std::exchange(picture_, document.picture) != document.picture;
  const std::shared_ptr<const Scene> keptPart = isRedrawn ? std::exchange(part_, nullptr) : nullptr;
  if (isRedrawn) {
    scenes_ = picture_->scenes();
    afterRefold_ = nullptr;
    refold();
  }
  if (!before || previous->opening != document.opening) {
    showGraph(0);
  } else if (isRedrawn) {
    keepPlace(*before);
    Q_EMIT sceneChanged();
  }
  if (!previous || previous->smallStep() != document.smallStep())
    centreOnTouched();
  update();
}

void GraphView::centreOnTouched() {
  const std::vector<NodeId> &touched = workbench_.document()->touched;
  if (touched.empty())
    return;
  const NodeId selection = workbench_.selection();
  const Location main =
      *picture_->locate(std::ranges::count(touched, selection) > 0 ? selection : touched.front());
  if (main.graph != graph_)
    showGraph(main.graph);
  if (!scene()->shows(main.node))
    showWhole();
  if (unfoldAround({main.node}, [this] { centreOnTouched(); }))
    return;
  const Rect &card = scene()->cardOf(main.node).rect;
  Rect all = card;
  for (const Index node : inShownGraph(touched))
    all = all.united(scene()->cardOf(node).rect);
  const Rect area = camera_.visibleArea();
  centreOnCards(all.width() < area.width() && all.height() < 0.7 * area.height() ? all : card);
}

void GraphView::centreOnCards(const Rect &cards) {
  constexpr double roomForMarks = 30;
  const Rect area = camera_.visibleArea().grown(-roomForMarks);
  const bool fitsSideways = area.left < cards.left && cards.right < area.right;
  centreOn({fitsSideways ? area.centre().x : cards.centre().x, cards.centre().y});
}

void GraphView::keepPlace(const Scene &before) {
  const Rect area = camera_.visibleArea();
  std::vector<Index> anchors = landmarks(before, area);
  const auto counterpart = [&](Index node) {
    return picture_->counterpartOf(before.graph->nodes[node]);
  };
  const auto selected = std::ranges::find_if(anchors, [&](Index node) {
    const Scene::Item &card = before.cardOf(node);
    return card.rect.intersects(area) && std::ranges::any_of(before.nodesOf(card), [&](Index held) {
             return counterpart(held) == workbench_.selection();
           });
  });
  if (workbench_.selection() != 0 && selected != anchors.end())
    std::rotate(anchors.begin(), selected, selected + 1);

  for (const Index anchor : anchors)
    if (const std::optional<Location> now = picture_->locate(counterpart(anchor));
        now && !picture_->hasLeft(counterpart(anchor), *before.graph) &&
        (!part_ || part_->shows(now->node))) {
      graph_ = now->graph;
      camera_.setBounds(scene()->bounds);
      const Scene::Item &card = scene()->cardOf(now->node);
      const Scene::Item &was = before.cardOf(anchor);
      // An op at the side of a group must not take the whole graph sideways when that folds.
      const bool isSameCard = before.graph != scene()->graph ||
                              before.nodesOf(was).size() == scene()->nodesOf(card).size();
      camera_.pin(topOf(card), camera_.toScreen({topOf(isSameCard ? was : card).x, was.rect.top}));
      if (!isSameCard)
        driftTowardsCards();
      afterMove();
      return;
    }
  if (!scene())
    graph_ = 0;
  showFirstView();
}

void GraphView::showGraph(Index graph) {
  graph_ = graph;
  part_.reset();
  showFirstView();
  Q_EMIT graphOpened();
  Q_EMIT sceneChanged();
}

void GraphView::showPart(std::shared_ptr<const Scene> part, Index centre) {
  const Scene &before = *scene();
  const std::shared_ptr<const Scene> keptPart = std::exchange(part_, std::move(part));
  if (centre == none || !part_->shows(centre)) {
    keepPlace(before);
  } else {
    showFirstView();
    const Rect &card = part_->cardOf(centre).rect;
    if (const Rect area = camera_.visibleArea(); area.united(card) != area)
      centreOnCards(card);
  }
  Q_EMIT sceneChanged();
}

void GraphView::showWhole() {
  const std::shared_ptr<const Scene> part = std::exchange(part_, nullptr);
  Q_EMIT partLeft();
  if (!part)
    return;
  keepPlace(*part);
  Q_EMIT sceneChanged();
}

void GraphView::setTrace(std::optional<drawing::Trace> trace) {
  trace_ = std::move(trace);
  update();
  Q_EMIT traceChanged();
}

void GraphView::setDifferences(std::shared_ptr<const drawing::DifferenceMarks> differences) {
  differences_ = std::move(differences);
  update();
  Q_EMIT differencesChanged();
}

void GraphView::rememberCall(const Node &call) {
  for (const Index callee : call.callees)
    lastCalls_[callee] = call.id;
}

void GraphView::openCall(const Node &call) {
  rememberCall(call);
  showGraph(call.callees.front());
}

NodeId GraphView::callerOf(Index graph) const {
  if (!scene() || picture_->callersOf(graph).empty())
    return 0;
  const std::vector<NodeId> &callers = picture_->callersOf(graph);
  const auto last = lastCalls_.find(graph);
  const bool stillCalls = last != lastCalls_.end() && std::ranges::count(callers, last->second) > 0;
  return stillCalls ? last->second : callers.front();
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

std::vector<Index> GraphView::inShownGraph(const std::vector<NodeId> &nodes) const {
  std::vector<Index> shown;
  for (const NodeId node : nodes)
    if (const std::optional<Location> at = picture_ ? picture_->locate(node) : std::nullopt;
        at && at->graph == graph_ && scene()->shows(at->node))
      shown.push_back(at->node);
  return shown;
}

void GraphView::revealSelection() {
  update();
  const auto at = picture_ ? picture_->locate(workbench_.selection()) : std::nullopt;
  if (!at)
    return;
  // Adding to a selection, or taking from it, is no reason to move.
  if (grip_ && workbench_.selectedNodes().size() > 1)
    return;
  rememberCall(*picture_->find(workbench_.selection()));
  if (at->graph != graph_)
    showGraph(at->graph);
  if (!scene()->shows(at->node))
    showWhole();
  if (unfoldAround(inShownGraph(workbench_.selectedNodes()), [this] { revealSelection(); }))
    return;
  const Rect &card = scene()->cardOf(at->node).rect;
  const Rect area = camera_.visibleArea();
  // What was clicked stays under the pointer, even at the edge.
  if (grip_ ? area.intersects(card) : area.united(card) == area)
    return;
  if (camera_.zoom() < drawing::smallestZoomForText)
    camera_.zoomAt({}, 1);
  centreOnCards(card);
}

void GraphView::selectNeighbour(bool upstream) {
  const Scene *shown = scene();
  if (!shown || shown->items.empty())
    return;
  const std::vector<Index> selected = inShownGraph(workbench_.selectedNodes());
  if (selected.empty()) {
    if (const auto nodes = landmarks(*shown, camera_.visibleArea()); !nodes.empty())
      workbench_.selectAll(idsOf(shown->cardOf(nodes.front())));
    return;
  }
  const int item = shown->itemOfNode[selected.back()];
  for (const int index : shown->wireIndex.within(shown->items[item].rect))
    if (const Scene::Wire &wire = shown->wires[index]; (upstream ? wire.to : wire.from) == item) {
      workbench_.selectAll(idsOf(shown->items[upstream ? wire.from : wire.to]));
      return;
    }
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
  drawing::paint(*scene(),
                 {.area = camera_.visibleArea(),
                  .zoom = camera_.zoom(),
                  .selected = inShownGraph(workbench_.selectedNodes()),
                  .touched = inShownGraph(workbench_.document()->touched),
                  .states = workbench_.shownStates(),
                  .errors = workbench_.shownErrors(),
                  .marks = &workbench_.diagnosis().marks,
                  .trace = trace(),
                  .differences = differences()},
                 canvas);
  painter.resetTransform();
  drawing::paintWhereabouts(*scene(), camera_.visibleArea(), camera_.zoom(), canvas);
  if (!band_)
    return;
  QColor colour = palette().highlight().color();
  painter.setPen(colour);
  colour.setAlpha(28);
  painter.setBrush(colour);
  painter.drawRect(band_->translated(0.5, 0.5));
}

void GraphView::resizeEvent(QResizeEvent *) {
  const std::vector<Index> selected = inShownGraph({workbench_.selection()});
  const Rect card = selected.empty() ? Rect() : scene()->cardOf(selected.front()).rect;
  const auto showsSelection = [&] {
    const Rect area = camera_.visibleArea();
    return !selected.empty() && area.united(card) == area;
  };
  const bool didShowSelection = showsSelection();
  const double middle = camera_.visibleArea().centre().x;
  camera_.setViewport({static_cast<double>(width()), static_cast<double>(height())});
  camera_.panBy((camera_.visibleArea().centre().x - middle) * camera_.zoom(), 0);
  if (isAtFirstView_)
    showFirstView();
  else
    afterMove();
  // As when a second graph takes half of the room.
  if (didShowSelection && !showsSelection())
    centreOnCards(card);
}

} // namespace quantlens::ui
