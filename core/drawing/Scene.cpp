#include "core/drawing/Scene.h"

#include "core/drawing/Card.h"
#include "core/drawing/Labels.h"
#include "core/support/Text.h"

#include <algorithm>
#include <unordered_map>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr Size stubSize{160, 18};
/// Room for what is painted around an item or a wire: captions, shading, rings and badges.
constexpr double overhang = 48;

class SceneBuilder {
public:
  SceneBuilder(const Snapshot &snapshot, const Graph &graph, std::vector<bool> isShown)
      : graph_(graph), isShown_(std::move(isShown)),
        scene_{.snapshot = &snapshot, .graph = &graph} {}

  Scene build(const Job &job) {
    addCards(job);
    addEdges();
    layout::Layout layout = layOut(diagram_, job);
    placeCards(layout);
    for (size_t index = 0; index < layout.routes.size(); ++index)
      if (const layout::Edge &edge = diagram_.edges[index]; !layout.routes[index].empty())
        addWire(std::move(layout.routes[index]), edge.from, edge.to, edge.port);
    for (layout::Stub &stub : layout.stubs)
      addStub(stub);
    countRemoved();
    for (const Scene::Item &item : scene_.items)
      scene_.itemIndex.add(item.rect.grown(2 * overhang, overhang));
    scene_.bounds = layout.bounds;
    return std::move(scene_);
  }

private:
  const Node &nodeOf(int item) const { return graph_.nodes[scene_.items[item].node]; }

  void addCards(const Job &job) {
    const auto count = static_cast<Index>(graph_.nodes.size());
    scene_.itemOfNode.assign(count, none);
    for (Index index = 0; index < count; ++index) {
      job.throwIfCancelled();
      const Node &node = graph_.nodes[index];
      if (!isShown_[index] || isDrawnInside(graph_, node))
        continue;
      const Card card(*scene_.snapshot, graph_, node);
      scene_.itemOfNode[index] = static_cast<int>(scene_.items.size());
      scene_.items.push_back({Rect::around({}, card.size()), index, node.precision});
      diagram_.boxes.push_back(card.footprint());
    }
    for (Index index = count; index-- > 0;)
      if (int &item = scene_.itemOfNode[index];
          item == none && isDrawnInside(graph_, graph_.nodes[index])) {
        const Tensor &result = graph_.tensors[graph_.nodes[index].outputs.front()];
        for (const Index reader : result.consumers)
          item = std::max(item, scene_.itemOfNode[reader]);
        if (item == none && isShown_[index] && !scene_.items.empty())
          item = 0;
      }
  }

  /// One edge for each pair of cards, however many tensors pass between them. Its port is the
  /// first of those tensors.
  void addEdges() {
    std::vector<int> lastTarget(scene_.items.size(), none);
    for (int to = 0; to < std::ssize(scene_.items); ++to)
      for (const Port &port : nodeOf(to).inputs) {
        const Index producer = port.tensor == none ? none : graph_.tensors[port.tensor].producer;
        if (producer == none || !isShown_[producer] ||
            isDrawnInside(graph_, graph_.nodes[producer]))
          continue;
        const int from = scene_.itemOfNode[producer];
        if (from < to && std::exchange(lastTarget[from], to) != to)
          diagram_.edges.push_back({from, to, port.tensor});
      }
  }

  void placeCards(const layout::Layout &layout) {
    for (size_t index = 0; index < layout.boxes.size(); ++index) {
      Rect &rect = scene_.items[index].rect;
      const Rect &box = layout.boxes[index];
      rect = Rect::around({box.centre().x, box.top + rect.height() / 2},
                          {rect.width(), rect.height()});
    }
  }

  void addWire(layout::Route route, int from, int to, Index tensor) {
    // The layout's box ends below the caption; the wire starts at the card.
    const Point start{route.front().x, scene_.items[from].rect.bottom};
    if (route[1].x == start.x)
      route.front() = start;
    else if (route.front() != start)
      route.insert(route.begin(), start);

    Rect extent = Rect::around(start, {});
    for (const Point point : route)
      extent = extent.united(Rect::around(point, {}));
    scene_.wireIndex.add(extent.grown(overhang));
    const bool isInChain = !scene_.items[from].isStub() && !scene_.items[to].isStub() &&
                           nodeOf(from).chain != none && nodeOf(from).chain == nodeOf(to).chain;
    scene_.wires.push_back({std::move(route), from, to, tensor, isInChain});
  }

  /// Both ends name the node at the other, with its id to tell it from others of its type.
  void addStub(layout::Stub &stub) {
    const layout::Edge &first = diagram_.edges[stub.edges.front()];
    const int other = stub.isIncoming ? first.from : first.to;
    const std::string label =
        (stub.isIncoming ? "from " : "to ") +
        (stub.edges.size() > 1 ? formatCount(stub.edges.size(), "op") : labelOf(nodeOf(other)));
    const int item = static_cast<int>(scene_.items.size());
    scene_.items.push_back({stub.rect, scene_.items[other].node,
                            graph_.tensors[first.port].precision,
                            elided(label, stubFont, stubSize.width - 10)});
    for (const int index : stub.edges) {
      const layout::Edge &edge = diagram_.edges[index];
      scene_.items[item].farNodes.push_back(
          scene_.items[stub.isIncoming ? edge.from : edge.to].node);
    }
    addWire(std::move(stub.route), stub.isIncoming ? item : stub.box,
            stub.isIncoming ? stub.box : item, first.port);
  }

  void countRemoved() {
    std::unordered_map<NodeId, int> counts;
    for (const RemovedNode &removed : graph_.removed)
      ++counts[removed.neighbour];
    for (size_t index = 0; index < graph_.nodes.size(); ++index)
      if (const auto found = counts.find(graph_.nodes[index].id);
          found != counts.end() && scene_.itemOfNode[index] != none)
        scene_.items[scene_.itemOfNode[index]].removedCount += found->second;
  }

  const Graph &graph_;
  std::vector<bool> isShown_;
  Scene scene_;
  layout::Diagram diagram_{.stubSize = stubSize};
};

} // namespace

const Scene::Item *Scene::itemAt(Point point, double tolerance) const {
  const Rect area = Rect::around(point, {}).grown(tolerance);
  for (const int index : itemIndex.within(area))
    if (items[index].rect.intersects(area))
      return &items[index];
  return nullptr;
}

std::optional<Rect> Scene::cardsBetween(double top, double bottom) const {
  std::optional<Rect> all;
  for (const int index : itemIndex.within({bounds.left, top, bounds.right, bottom})) {
    const Rect rect = items[index].rect.grown(overhang / 2);
    all = all.value_or(rect).united(rect);
  }
  return all;
}

std::vector<Scene> buildScenes(const Snapshot &snapshot, const Job &job) {
  std::vector<Scene> scenes;
  scenes.reserve(snapshot.graphs.size());
  for (const Graph &graph : snapshot.graphs)
    scenes.push_back(buildPart(snapshot, graph, std::vector(graph.nodes.size(), true), job));
  return scenes;
}

Scene buildPart(const Snapshot &snapshot, const Graph &graph, std::vector<bool> isShown,
                const Job &job) {
  return SceneBuilder(snapshot, graph, std::move(isShown)).build(job);
}

} // namespace quantlens::drawing
