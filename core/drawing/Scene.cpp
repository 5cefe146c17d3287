#include "core/drawing/Scene.h"

#include "core/drawing/Frames.h"
#include "core/drawing/Labels.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

/// Room for what is painted around an item or a wire: captions, shading, rings and badges.
constexpr double overhang = 48;

Size sizeOfStub(const std::string &label) {
  return {std::ceil(textWidth(label, stubFont) / 16 + 1) * 16, 18};
}

class SceneBuilder {
public:
  SceneBuilder(const Snapshot &snapshot, const Graph &graph, Groups groups,
               std::vector<bool> isShown)
      : graph_(graph), isShown_(std::move(isShown)),
        scene_{.snapshot = &snapshot,
               .graph = &graph,
               .groups = std::make_shared<const Groups>(std::move(groups))} {}

  Scene build(const Folding &folding, const Job &job) {
    addCards(folding, job);
    addCastsOfConstants();
    addEdges();
    diagram_.sizeOfStub = [this](const layout::Stub &stub) {
      return sizeOfStub(stubFor(stub).stubLabel);
    };
    diagram_.effort = std::min(1.0, static_cast<double>(graph_.nodes.size()) /
                                        static_cast<double>(scene_.snapshot->totals.ops + 1));
    layout::Layout layout = layOut(diagram_, job);
    placeCards(layout);
    for (size_t index = 0; index < layout.routes.size(); ++index)
      if (const layout::Edge &edge = diagram_.edges[index]; !layout.routes[index].empty())
        addWire(std::move(layout.routes[index]), edge.from, edge.to, edge.port);
    job.throwIfCancelled();
    for (layout::Stub &stub : layout.stubs)
      addStub(stub);
    countChanges();
    for (const Scene::Item &item : scene_.items)
      scene_.itemIndex.add(item.rect.grown(2 * overhang, overhang));
    for (const auto [frame, placed] : llvm::zip_equal(scene_.frames, layout.frames)) {
      frame = {placed, frame.group};
      scene_.frameIndex.add(frame.rect);
    }
    scene_.bounds = layout.bounds;
    return std::move(scene_);
  }

private:
  const Node &nodeOf(int item) const { return graph_.nodes[scene_.items[item].node]; }

  /// None for what is drawn inside its readers.
  Index producerOf(const Port &port) const {
    const Index producer = port.tensor == none ? none : graph_.tensors[port.tensor].producer;
    return producer == none || isDrawnInside(graph_, graph_.nodes[producer]) ? none : producer;
  }

  int addItem(Scene::Item item, Size size, Size footprint) {
    item.rect = Rect::around({}, size);
    scene_.items.push_back(std::move(item));
    diagram_.boxes.push_back(footprint);
    return static_cast<int>(scene_.items.size()) - 1;
  }

  void addCards(const Folding &folding, const Job &job) {
    const Groups &groups = *scene_.groups;
    scene_.itemOfNode.assign(graph_.nodes.size(), none);
    std::vector<size_t> open;
    Index next = 0;
    for (int at = 0; at < std::ssize(groups.order);) {
      job.throwIfCancelled();
      if (next == std::ssize(groups.all) || groups.all[next].begin > at) {
        addCard(groups.order[at++]);
      } else if (const Group &group = groups.all[next++]; group.begin < at) {
        continue;
      } else if (isFolded(folding, group)) {
        addFold(next - 1);
        at = group.end;
      } else {
        open.push_back(scene_.frames.size());
        scene_.frames.push_back({.group = next - 1});
        diagram_.frames.push_back(
            {static_cast<int>(diagram_.boxes.size()), 0, titleWidthOf(group)});
      }
      for (; !open.empty() && groups.all[scene_.frames[open.back()].group].end == at;
           open.pop_back())
        diagram_.frames[open.back()].end = static_cast<int>(diagram_.boxes.size());
    }
  }

  void addCard(Index index) {
    if (!isShown_[index])
      return;
    const Node &node = graph_.nodes[index];
    const Card card(*scene_.snapshot, graph_, node);
    Cut above;
    for (const Port &port : node.inputs)
      if (const Index producer = producerOf(port); producer != none && !isShown_[producer])
        above.add(producer, port.tensor);
    Cut below;
    for (const Index output : node.outputs)
      for (const Index reader : graph_.tensors[output].consumers)
        if (!isShown_[reader])
          below.add(reader, output);

    const int source = addCutStub(above, /*isIncoming=*/true);
    const int item = scene_.itemOfNode[index] =
        addItem({.node = index, .precision = node.precision}, card.size(), card.footprint());
    if (source != none)
      diagram_.edges.push_back({source, item, above.tensor});
    if (const int target = addCutStub(below, /*isIncoming=*/false); target != none)
      diagram_.edges.push_back({item, target, below.tensor});
  }

  /// The edges of one direction between a card and what is not shown.
  struct Cut {
    void add(Index node, Index by) {
      nodes.insert(node);
      tensor = tensor == none ? by : tensor;
    }

    llvm::SetVector<Index, std::vector<Index>> nodes;
    Index tensor = none;
  };

  int addCutStub(Cut &cut, bool isIncoming) {
    if (cut.nodes.empty())
      return none;
    const std::string other = labelOf(graph_.nodes[cut.nodes.front()]);
    const size_t count = cut.nodes.size();
    const Scene::Item stub = stubFor(cut.nodes.takeVector(), count, other, cut.tensor, isIncoming);
    return addItem(stub, sizeOfStub(stub.stubLabel), sizeOfStub(stub.stubLabel));
  }

  void addFold(Index group) {
    const Fold &fold = scene_.folds.emplace_back(foldOf(graph_, *scene_.groups, group));
    const int item = addItem({.node = fold.nodes.front(),
                              .precision = fold.precision,
                              .fold = static_cast<int>(scene_.folds.size()) - 1},
                             fold.card.size(), fold.card.footprint());
    for (const Index node : fold.nodes)
      scene_.itemOfNode[node] = item;
  }

  void addCastsOfConstants() {
    for (auto index = static_cast<Index>(graph_.nodes.size()); index-- > 0;) {
      if (!isDrawnInside(graph_, graph_.nodes[index]))
        continue;
      int &item = scene_.itemOfNode[index];
      for (const Index reader : graph_.tensors[graph_.nodes[index].outputs.front()].consumers)
        item = std::max(item, scene_.itemOfNode[reader]);
      if (item == none && isShown_[index] && !scene_.items.empty())
        item = 0;
      if (item != none && scene_.items[item].fold != none)
        scene_.folds[scene_.items[item].fold].nodes.push_back(index);
    }
  }

  /// One edge for each pair of cards, however many tensors pass between them. Its port is the
  /// first of those tensors.
  void addEdges() {
    std::vector<int> lastTarget(scene_.items.size(), none);
    for (const Index node : scene_.groups->order)
      for (const int to = scene_.itemOfNode[node]; const Port &port : graph_.nodes[node].inputs) {
        const Index producer = producerOf(port);
        if (producer == none || !isShown_[producer])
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
    const auto chainOf = [&](int item) {
      return scene_.items[item].isStub() || scene_.items[item].fold != none ? none
                                                                            : nodeOf(item).chain;
    };
    scene_.wires.push_back({std::move(route), from, to, tensor,
                            chainOf(from) != none && chainOf(from) == chainOf(to)});
  }

  /// It names what is at the other end, if there is only one card.
  Scene::Item stubFor(std::vector<Index> farNodes, size_t cardCount, const std::string &first,
                      Index tensor, bool isIncoming) const {
    constexpr double widestName = 320;
    const std::string other =
        cardCount > 1 ? formatCount(farNodes.size(), "op") : elided(first, stubFont, widestName);
    return {.node = farNodes.front(),
            .precision = graph_.tensors[tensor].precision,
            .stubLabel = (isIncoming ? "from " : "to ") + other,
            .farNodes = std::move(farNodes)};
  }

  /// The node within the card at that end of an edge which the edge really joins.
  Index nodeAtEnd(const layout::Edge &edge, bool isSource) const {
    const Tensor &tensor = graph_.tensors[edge.port];
    if (isSource)
      return tensor.producer;
    if (scene_.items[edge.to].fold == none)
      return scene_.items[edge.to].node;
    const std::span nodes = scene_.nodesOf(scene_.items[edge.to]);
    return *std::ranges::find_if(nodes, [&](Index node) {
      return llvm::is_contained(
          llvm::map_range(graph_.nodes[node].inputs, std::mem_fn(&Port::tensor)), edge.port);
    });
  }

  Scene::Item stubFor(const layout::Stub &stub) const {
    std::vector<Index> farNodes;
    farNodes.reserve(stub.edges.size());
    for (const int edge : stub.edges)
      farNodes.push_back(nodeAtEnd(diagram_.edges[edge], stub.isIncoming));
    const layout::Edge &edge = diagram_.edges[stub.edges.front()];
    const Fold *fold = scene_.foldOf(scene_.items[stub.isIncoming ? edge.from : edge.to]);
    const std::string first =
        fold ? scene_.groups->all[fold->group].title : labelOf(graph_.nodes[farNodes.front()]);
    return stubFor(std::move(farNodes), stub.edges.size(), first, edge.port, stub.isIncoming);
  }

  void addStub(layout::Stub &stub) {
    const int item = static_cast<int>(scene_.items.size());
    scene_.items.push_back(stubFor(stub));
    scene_.items.back().rect = stub.rect;
    addWire(std::move(stub.route), stub.isIncoming ? item : stub.box,
            stub.isIncoming ? stub.box : item, diagram_.edges[stub.edges.front()].port);
  }

  void countChanges() {
    std::unordered_map<NodeId, int> counts;
    for (const RemovedNode &removed : graph_.removed)
      ++counts[removed.neighbour];
    for (size_t index = 0; index < graph_.nodes.size(); ++index)
      if (const auto found = counts.find(graph_.nodes[index].id);
          found != counts.end() && scene_.itemOfNode[index] != none)
        scene_.items[scene_.itemOfNode[index]].removedCount += found->second;
    for (Fold &fold : scene_.folds)
      for (const Index node : fold.nodes) {
        fold.addedCount += graph_.nodes[node].change == Change::Added;
        fold.retypedCount += graph_.nodes[node].change == Change::Retyped;
      }
  }

  const Graph &graph_;
  std::vector<bool> isShown_;
  Scene scene_;
  layout::Diagram diagram_;
};

} // namespace

std::span<const Index> Scene::nodesOf(const Item &item) const {
  if (const Fold *fold = foldOf(item))
    return fold->nodes;
  return item.isStub() ? std::span(item.farNodes) : std::span(&item.node, 1);
}

const Scene::Frame *Scene::frameAround(const Rect &area) const {
  int innermost = none;
  for (const int index : frameIndex.within(area))
    if (frames[index].rect.united(area) == frames[index].rect)
      innermost = std::max(innermost, index);
  return innermost == none ? nullptr : &frames[innermost];
}

std::optional<layout::PlacedFrame> Scene::placeOf(Index group) const {
  if (const auto frame = std::ranges::find(frames, group, &Frame::group); frame != frames.end())
    return *frame;
  const auto fold = std::ranges::find(folds, group, &Fold::group);
  if (fold == folds.end())
    return std::nullopt;
  const Rect &card = cardOf(fold->nodes.front()).rect;
  return layout::PlacedFrame{card, card.centre().x};
}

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

Scene buildScene(const Snapshot &snapshot, const Graph &graph, const Folding &folding,
                 const Job &job) {
  return SceneBuilder(snapshot, graph,
                      folding.showsGroups ? findGroups(graph, job) : withoutGroups(graph),
                      std::vector(graph.nodes.size(), true))
      .build(folding, job);
}

std::vector<Scene> buildScenes(const Snapshot &snapshot, const Folding &folding, const Job &job) {
  std::vector<Scene> scenes;
  scenes.reserve(snapshot.graphs.size());
  for (const Graph &graph : snapshot.graphs)
    scenes.push_back(buildScene(snapshot, graph, folding, job));
  return scenes;
}

Scene buildPart(const Snapshot &snapshot, const Graph &graph, std::vector<bool> isShown,
                const Job &job) {
  return SceneBuilder(snapshot, graph, withoutGroups(graph), std::move(isShown)).build({}, job);
}

} // namespace quantlens::drawing
