#include "core/snapshot/Changes.h"

#include "core/snapshot/Outline.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace quantlens::snapshot {
namespace {

struct Place {
  Index graph = none;
  Index node = none;
};
using Places = llvm::DenseMap<NodeId, Place>;

Places placesIn(const Snapshot &snapshot) {
  Places places;
  size_t count = 0;
  for (const Graph &graph : snapshot.graphs)
    count += graph.nodes.size();
  places.reserve(count);
  for (Index graph = 0; graph < std::ssize(snapshot.graphs); ++graph)
    for (Index node = 0; node < std::ssize(snapshot.graphs[graph].nodes); ++node)
      places[snapshot.graphs[graph].nodes[node].id] = {graph, node};
  return places;
}

bool isRetyped(const Graph &oldGraph, const Node &oldNode, const Graph &graph, const Node &node) {
  const auto isSame = [&](Index before, Index after) {
    const Tensor &a = oldGraph.tensors[before];
    const Tensor &b = graph.tensors[after];
    return a.type == b.type && a.params == b.params;
  };
  return oldNode.precision != node.precision || oldNode.kind != node.kind ||
         oldNode.type != node.type || oldNode.activation != node.activation ||
         !std::ranges::equal(tensorsGivenBy(oldNode), tensorsGivenBy(node), isSame);
}

/// For each node, itself if it is left, else the nearest such node upstream, else downstream.
/// Constants are drawn inside their readers, so nothing is upstream of a constant's cast.
std::vector<NodeId> nearestSurvivors(const Graph &graph, const Places &survivors) {
  std::vector<NodeId> nearest(graph.nodes.size(), 0);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node &node = graph.nodes[index];
    if (survivors.contains(node.id))
      nearest[index] = node.id;
    for (const Port &input : node.inputs)
      if (nearest[index] == 0 && input.tensor != none &&
          graph.tensors[input.tensor].producer != none)
        nearest[index] = nearest[graph.tensors[input.tensor].producer];
  }
  for (size_t index = graph.nodes.size(); index-- > 0;)
    for (const Index output : graph.nodes[index].outputs)
      if (nearest[index] == 0 && !graph.tensors[output].consumers.empty())
        nearest[index] = nearest[graph.tensors[output].consumers.front()];
  return nearest;
}

} // namespace

void markChanges(const Snapshot &before, Snapshot &after) {
  const Places oldPlaces = placesIn(before);
  for (Graph &graph : after.graphs) {
    for (Node &node : graph.nodes) {
      const auto [oldGraph, oldNode] = oldPlaces.lookup(node.id);
      if (oldGraph == none) {
        node.change = Change::Added;
        ++after.totals.added;
      } else if (isRetyped(before.graphs[oldGraph], before.graphs[oldGraph].nodes[oldNode], graph,
                           node)) {
        node.change = Change::Retyped;
        ++after.totals.retyped;
      }
    }
  }

  const Places places = placesIn(after);
  for (const Graph &oldGraph : before.graphs) {
    if (after.graphs.empty())
      break;
    const std::vector<NodeId> nearest = nearestSurvivors(oldGraph, places);
    const auto sameName = std::ranges::find(after.graphs, oldGraph.name, &Graph::name);
    Graph &fallback = sameName != after.graphs.end() ? *sameName : after.graphs.front();
    for (size_t index = 0; index < oldGraph.nodes.size(); ++index) {
      const Node &node = oldGraph.nodes[index];
      if (places.contains(node.id))
        continue;
      Graph &graph = nearest[index] ? after.graphs[places.at(nearest[index]).graph] : fallback;
      graph.removed.push_back({node.id, node.kind, node.type, node.name, nearest[index]});
      ++after.totals.removed;
    }
  }
}

} // namespace quantlens::snapshot
