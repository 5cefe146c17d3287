#include "core/drawing/Trace.h"

#include <algorithm>
#include <utility>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

void forEachNeighbour(const Graph &graph, const Node &node, Direction direction, auto visit) {
  if (direction == Direction::Downstream) {
    for (const Index output : node.outputs)
      std::ranges::for_each(graph.tensors[output].consumers, visit);
    return;
  }
  for (const Port &port : node.inputs)
    if (port.tensor != none && graph.tensors[port.tensor].producer != none)
      visit(graph.tensors[port.tensor].producer);
}

} // namespace

std::vector<bool> reach(const Graph &graph, const std::vector<Index> &starts, Direction direction,
                        int distance) {
  if (direction == Direction::Both) {
    std::vector<bool> either = reach(graph, starts, Direction::Upstream, distance);
    const std::vector<bool> below = reach(graph, starts, Direction::Downstream, distance);
    for (size_t node = 0; node < either.size(); ++node)
      either[node] = either[node] || below[node];
    return either;
  }
  std::vector<bool> reached(graph.nodes.size());
  for (const Index start : starts)
    reached[start] = true;
  for (std::vector<Index> further = starts; distance > 0 && !further.empty(); --distance)
    for (std::vector<Index> level = std::exchange(further, {}); !level.empty();) {
      const Node &node = graph.nodes[level.back()];
      level.pop_back();
      forEachNeighbour(graph, node, direction, [&](Index next) {
        if (reached[next])
          return;
        reached[next] = true;
        (isPill(graph.nodes[next]) ? level : further).push_back(next);
      });
    }
  return reached;
}

Trace::Trace(const Scene &scene, const std::vector<Index> &starts, Direction direction)
    : items(scene.items.size()), wires(scene.wires.size()) {
  // Each way by itself: an edge from above the starts to below them passes them by.
  for (const Direction way : {Direction::Upstream, Direction::Downstream}) {
    if (direction != way && direction != Direction::Both)
      continue;
    const std::vector<bool> reached = reach(*scene.graph, starts, way);
    const auto isReached = [&](const Scene::Item &item) -> bool {
      return std::ranges::any_of(scene.nodesOf(item), [&](Index node) { return reached[node]; });
    };
    std::vector<bool> areReached(items.size());
    for (size_t index = 0; index < items.size(); ++index) {
      areReached[index] = isReached(scene.items[index]);
      if (areReached[index] && !scene.items[index].isStub())
        items[index] = true;
    }
    for (size_t index = 0; index < wires.size(); ++index)
      if (const Scene::Wire &wire = scene.wires[index];
          areReached[wire.from] && areReached[wire.to])
        wires[index] = items[wire.from] = items[wire.to] = true;
  }
}

} // namespace quantlens::drawing
