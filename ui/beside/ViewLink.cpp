#include "ui/beside/ViewLink.h"

#include "core/drawing/DifferenceMarks.h"
#include "ui/beside/Beside.h"
#include "ui/graph/GraphView.h"

#include <QScopedValueRollback>

#include <cmath>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Scene;
using layout::Point;
using layout::Rect;

namespace {

/// Null unless the view's scene has it.
const Scene::Item *cardOf(NodeId node, const Workbench &workbench, const GraphView &view) {
  const std::optional<Location> at = workbench.document()->picture->locate(node);
  const bool isShown = at && at->graph == view.graphIndex() && view.scene()->shows(at->node);
  return isShown ? &view.scene()->cardOf(at->node) : nullptr;
}

/// Cards differ in height, and the eye goes by their heads.
Point headOf(const Scene::Item &card) {
  return {card.rect.centre().x, card.rect.top};
}

/// The place that the eye rests on: the selected card while it is in sight, else the middle. It
/// glides from one to the other, so that scrolling never makes the other side jump.
Point focusOf(const Rect &area, const Scene::Item *selected) {
  if (!selected)
    return area.centre();
  const Point head = headOf(*selected);
  const double astray = std::max(std::abs(head.x - area.centre().x) / area.width(),
                                 std::abs(head.y - area.centre().y) / area.height());
  const double pull = std::clamp(2 - 2 * astray, 0.0, 1.0);
  return {std::lerp(area.centre().x, head.x, pull), std::lerp(area.centre().y, head.y, pull)};
}

/// From `focus` to the matching place in the other scene: exact at a card, and between cards a
/// blend of the nearest. Nothing if no card has a partner.
std::optional<Point> shiftAt(Point focus, const Scene &scene,
                             const std::function<const Scene::Item *(Index)> &partnerOf) {
  constexpr double firstReach = 400;
  const Rect all = scene.bounds.united(Rect::around(focus, {}));
  for (double reach = firstReach;; reach *= 4) {
    Point sum;
    double total = 0;
    for (const int index :
         scene.itemIndex.within({all.left, focus.y - reach, all.right, focus.y + reach})) {
      const Scene::Item &item = scene.items[index];
      const Scene::Item *partner = item.isStub() ? nullptr : partnerOf(item.node);
      if (!partner)
        continue;
      const Point head = headOf(item);
      const double weight = std::pow(std::hypot(head.x - focus.x, head.y - focus.y) + 0.1, -3);
      sum.x += weight * (headOf(*partner).x - head.x);
      sum.y += weight * (headOf(*partner).y - head.y);
      total += weight;
    }
    if (total > 0)
      return Point{sum.x / total, sum.y / total};
    if (reach > all.height())
      return std::nullopt;
  }
}

} // namespace

ViewLink::ViewLink(Beside &beside, GraphView &left, GraphView &right, QObject *parent)
    : QObject(parent), beside_(beside), left_{beside.left(), left, true},
      right_{beside.right(), right, false} {
  connect(&beside, &Beside::changed, this, &ViewLink::refresh);
  for (const End *end : {&left_, &right_}) {
    connect(&end->view, &GraphView::sceneChanged, this, [this, end] { mark(*end); });
    connect(&end->workbench, &Workbench::selectionChanged, this,
            [this, end] { passSelection(*end, end->isLeft ? right_ : left_); });
  }
  connect(&right, &GraphView::cameraMoved, this, [this] { passCamera(right_, left_); });
  connect(&left, &GraphView::cameraMoved, this, [this] {
    // A new size is no move of the user's.
    if (std::exchange(leftSize_, left_.view.size()) != left_.view.size())
      passCamera(right_, left_);
    else
      passCamera(left_, right_);
  });
}

const Differences::Half &ViewLink::halfOf(const End &end) const {
  return end.isLeft ? beside_.differences()->left() : beside_.differences()->right();
}

void ViewLink::refresh() {
  const std::shared_ptr<const Differences> differences = beside_.differences();
  const bool areNew = std::exchange(linked_, differences).lock() != differences;
  if (std::exchange(marked_, beside_.shownAspects()) != beside_.shownAspects() || areNew ||
      !differences) {
    mark(left_);
    mark(right_);
  }
  if (areNew)
    passSelection(right_, left_);
}

void ViewLink::mark(const End &end) {
  const std::shared_ptr<const Differences> differences = beside_.differences();
  if (differences && end.view.scene())
    end.view.setDifferences(std::make_shared<const drawing::DifferenceMarks>(
        *end.view.scene(), *differences, halfOf(end), beside_.shownAspects()));
  else if (end.view.differences())
    end.view.setDifferences(nullptr);
}

void ViewLink::passSelection(const End &leader, const End &follower) {
  if (isPassing_ || !beside_.differences())
    return;
  {
    const QScopedValueRollback passing(isPassing_, true);
    std::vector<NodeId> counterparts;
    for (const NodeId node : leader.workbench.selectedNodes())
      counterparts.push_back(halfOf(leader).counterpartOf(node));
    follower.workbench.selectAll(counterparts);
  }
  passCamera(leader, follower);
}

void ViewLink::passGraph(const End &leader, const End &follower) {
  // A lifted op is in a graph that the other side lacks, and is followed there.
  const NodeId selected = leader.workbench.selection();
  if (cardOf(selected, leader.workbench, leader.view) &&
      cardOf(halfOf(leader).counterpartOf(selected), follower.workbench, follower.view))
    return;
  const Index graph = halfOf(leader).graphs[leader.view.graphIndex()];
  if (graph != none && graph != follower.view.graphIndex())
    follower.view.showGraph(graph);
}

void ViewLink::passCamera(const End &leader, const End &follower) {
  if (isPassing_ || !beside_.differences() || !leader.view.scene() || !follower.view.scene())
    return;
  const QScopedValueRollback passing(isPassing_, true);
  passGraph(leader, follower);
  const Camera &camera = leader.view.camera();
  const Scene &scene = *leader.view.scene();
  const Differences::Half &half = halfOf(leader);
  const Point focus = focusOf(camera.visibleArea(),
                              cardOf(leader.workbench.selection(), leader.workbench, leader.view));
  const std::optional<Point> shift = shiftAt(focus, scene, [&](Index node) {
    return cardOf(half.counterpartOf(scene.graph->nodes[node].id), follower.workbench,
                  follower.view);
  });
  const Point middle = camera.visibleArea().centre();
  follower.view.zoomBy(camera.zoom() / follower.view.camera().zoom());
  if (!shift)
    return;
  // The smallest zoom depends on the graph, so the two may still differ.
  const double ratio = camera.zoom() / follower.view.camera().zoom();
  follower.view.centreOn({focus.x + shift->x + (middle.x - focus.x) * ratio,
                          focus.y + shift->y + (middle.y - focus.y) * ratio});
  // An op without a partner may stand where the other side has nothing.
  if (leader.workbench.selection() != 0 && follower.workbench.selection() == 0)
    follower.view.driftTowardsCards();
}

} // namespace quantlens::ui
