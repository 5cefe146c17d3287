// How the graph follows the folding of its groups.

#include "core/drawing/Frames.h"
#include "core/drawing/Paint.h"
#include "ui/Diagnosis.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <llvm/ADT/DenseSet.h>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Group;
using drawing::Scene;
using layout::Point;
using layout::Rect;

namespace {

std::span<const Index> nodesOf(const Scene &scene, Index group) {
  const Group &found = scene.groups->all[group];
  return std::span(scene.groups->order).subspan(found.begin, found.end - found.begin);
}

/// For a cast of a constant, the op in whose card it is drawn.
Index holderOf(const Scene &scene, Index node) {
  const Graph &graph = *scene.graph;
  while (drawing::isDrawnInside(graph, graph.nodes[node]))
    node = std::ranges::max(graph.tensors[graph.nodes[node].outputs.front()].consumers, {},
                            [&](Index reader) { return scene.itemOfNode[reader]; });
  return node;
}

} // namespace

void GraphView::refold() {
  refoldStop_.request_stop();
  if (!picture_)
    return;
  const Folding &folding = workbench_.folding();
  if (folding == scenes_->folding) {
    afterRefold_ = nullptr;
  } else if (folding == picture_->scenes()->folding) {
    showScenes(picture_->scenes());
  } else {
    workbench_.layOut(refoldStop_, [this, folding, snapshot = scenes_->snapshot](const Job &job) {
      return std::bind_front(&GraphView::showScenes, this, makeScenes(snapshot, folding, job));
    });
  }
}

void GraphView::showScenes(std::shared_ptr<const Scenes> scenes) {
  const Scene *before = scene();
  const std::shared_ptr<const Scenes> kept = std::exchange(scenes_, std::move(scenes));
  const std::function<void(const Scene &)> then = std::exchange(afterRefold_, nullptr);
  if (!before || part_)
    return;
  // What belongs to the scene is renewed before anything looks at the new one.
  Q_EMIT sceneChanged();
  if (then)
    then(*before);
  else if (isAtFirstView_)
    showFirstView();
  else
    keepPlace(*before);
}

void GraphView::setFolded(const std::vector<Index> &groups, bool folds) {
  Folding folding = workbench_.folding();
  for (const Index group : groups)
    drawing::setFolded(folding, scene()->groups->all[group], folds);
  afterRefold_ = [this, group = groups.back(), graph = graph_](const Scene &before) {
    const auto from = before.placeOf(group);
    const auto to = scene()->placeOf(group);
    if (graph != graph_ || !from || !to) {
      keepPlace(before);
      return;
    }
    // The top of a tall frame may be far out of sight.
    constexpr double margin = 24;
    const Point was = camera_.toScreen({from->spine, from->rect.top});
    const bool isInSight = was.y >= 0 && was.y < height() - margin;
    camera_.setBounds(scene()->bounds);
    camera_.pin({to->spine, to->rect.top}, {was.x, isInSight ? was.y : margin});
    afterMove();
  };
  workbench_.setFolding(folding);
}

bool GraphView::unfoldAround(const std::vector<Index> &nodes, std::function<void()> then) {
  const Scene &shown = *scene();
  const llvm::DenseSet<Index> wanted(nodes.begin(), nodes.end());
  std::vector<bool> isWantedWhole;
  isWantedWhole.reserve(shown.folds.size());
  for (const drawing::Fold &fold : shown.folds)
    isWantedWhole.push_back(std::ranges::all_of(fold.nodes, [&](Index node) {
      return wanted.contains(node) || drawing::isPill(shown.graph->nodes[node]);
    }));
  llvm::DenseSet<Index> hidden;
  for (const Index node : nodes)
    if (const int fold = shown.cardOf(node).fold; fold != none && !isWantedWhole[fold])
      hidden.insert(holderOf(shown, node));
  // A folding that is on its way may hide them yet.
  if (hidden.empty() && scenes_->folding == workbench_.folding())
    return false;

  Folding folding = workbench_.folding();
  for (Index group = 0; group < std::ssize(shown.groups->all); ++group)
    if (std::ranges::any_of(nodesOf(shown, group), [&](Index at) { return hidden.contains(at); }))
      drawing::setFolded(folding, shown.groups->all[group], false);
  afterRefold_ = [this, then = std::move(then)](const Scene &before) {
    keepPlace(before);
    then();
  };
  workbench_.setFolding(folding);
  return true;
}

GraphView::GroupHit GraphView::groupAt(QPointF position) const {
  if (!scene())
    return {};
  const Point point = camera_.toScene({position.x(), position.y()});
  const Rect spot = Rect::around(point, {});
  const auto isOnSign = [&](const Rect &rect) {
    return camera_.zoom() >= drawing::smallestZoomForText &&
           drawing::foldSignOf(rect).intersects(spot);
  };
  if (const Scene::Item *item = itemAt(position)) {
    const drawing::Fold *fold = scene()->foldOf(*item);
    return fold ? GroupHit{fold->group, true, isOnSign(item->rect)} : GroupHit();
  }
  const Scene::Frame *frame = scene()->frameAround(spot);
  if (!frame || point.y > drawing::foldSignOf(frame->rect).bottom)
    return {};
  return {frame->group, false, isOnSign(frame->rect)};
}

std::vector<NodeId> GraphView::idsOfGroup(Index group) const {
  const Scene &shown = *scene();
  const drawing::FindingMarks &marks = workbench_.diagnosis().marks;
  const drawing::ErrorMap *errors = workbench_.shownErrors();
  std::vector<NodeId> ids;
  for (const Index node : nodesOf(shown, group))
    ids.push_back(shown.graph->nodes[node].id);
  const auto worst = std::ranges::min_element(ids, {}, [&](NodeId id) {
    const auto finding = marks.byNode.find(id);
    const std::optional<double> sqnrDb = errors ? errors->localSqnrOf(id) : std::nullopt;
    return std::tuple(finding == marks.byNode.end(),
                      finding != marks.byNode.end() && finding->second != Severity::Error, !sqnrDb,
                      sqnrDb);
  });
  std::rotate(worst, worst + 1, ids.end());
  return ids;
}

std::vector<NodeId> GraphView::idsOf(const Scene::Item &item) const {
  if (const drawing::Fold *fold = scene()->foldOf(item))
    return idsOfGroup(fold->group);
  return {scene()->graph->nodes[item.node].id};
}

std::vector<NodeId> GraphView::idsAt(QPointF position) const {
  if (const Scene::Item *item = itemAt(position))
    return idsOf(*item);
  const Index group = groupAt(position).group;
  return group == none ? std::vector<NodeId>() : idsOfGroup(group);
}

} // namespace quantlens::ui
