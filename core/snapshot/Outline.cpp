#include "core/snapshot/Outline.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <numeric>

namespace quantlens::snapshot {

static bool changesOnlyStorage(const Node &node) {
  return node.inputs.size() == 1 && node.inputs.front().tensor != none &&
         node.outputs.size() == 1 && (node.kind != NodeKind::Op || isCastOp(node.type));
}

std::span<const Index> tensorsGivenBy(const Node &node) {
  return node.kind == NodeKind::Output ? std::span(&node.inputs.front().tensor, 1)
                                       : std::span(node.outputs);
}

Outline::Outline(const Side &side) : side_(side) {
  size_t count = 0;
  for (const Graph &graph : side.snapshot->graphs)
    count += 1 + graph.nodes.size();
  vertices_.reserve(count);
  for (Index graph = 0; graph < std::ssize(side.snapshot->graphs); ++graph)
    addGraph(graph);
  look(Upstream);
  look(Downstream);
}

void Outline::addGraph(Index index) {
  const Graph &graph = side_.snapshot->graphs[index];
  roots_.push_back(size());
  vertices_.push_back({.graph = index});
  std::vector<Index> &uncast = uncast_.emplace_back(graph.tensors.size());
  std::iota(uncast.begin(), uncast.end(), 0);

  for (const Node &node : graph.nodes) {
    const Index self = size();
    Vertex &vertex = vertices_.emplace_back(Vertex{index, &node, changesOnlyStorage(node)});
    const auto readFrom = [&](Link source, Index operand) {
      vertex.links[Upstream].push_back(source);
      vertices_[source.vertex].links[Downstream].push_back(
          {self, isCommutative(node.type) ? 0 : operand});
    };
    bool hasConstant = false;
    if (vertex.isCast)
      uncast[node.outputs.front()] = uncast[node.inputs.front().tensor];
    for (Index operand = 0; !vertex.isCast && operand < std::ssize(node.inputs); ++operand) {
      const Index tensor = node.inputs[operand].tensor;
      if (tensor == none)
        continue;
      if (const Link source = sourceOf(index, tensor); source.vertex != none) {
        readFrom(source, operand);
        continue;
      }
      hasConstant = true;
      const Sketch *sketch = side_.sketchOf(index, uncast[tensor]);
      if (sketch && graph.tensors[tensor].precision != Precision::Other &&
          sketch->count >= (vertex.weights ? vertex.weights->count + 1 : fewestWeights))
        vertex.weights = sketch;
    }
    if (!vertex.isCast && vertex.links[Upstream].empty())
      readFrom({roots_.back()}, 0);
    vertex.family = llvm::hash_combine(
        node.kind, std::hash<std::string_view>()(familyOf(node.type, hasConstant)));
  }
}

void Outline::look(Direction direction) {
  constexpr int nearDepth = 3;
  // A sum, as the order of readers means nothing.
  const auto viewFrom = [&](const Vertex &vertex, auto viewOf) {
    uint64_t sum = 0;
    for (const Link link : vertex.links[direction])
      sum += llvm::hash_combine(link.port, vertices_[link.vertex].family,
                                viewOf(vertices_[link.vertex]));
    return sum;
  };
  const auto nthFromEnd = [&](Index count) -> Vertex & {
    return vertices_[direction == Upstream ? count : size() - 1 - count];
  };
  for (Index count = 0; count < size(); ++count)
    nthFromEnd(count).farView[direction] =
        viewFrom(nthFromEnd(count), [&](const Vertex &next) { return next.farView[direction]; });
  // In this order each vertex sees what its neighbours saw in the round before.
  for (int round = 0; round < nearDepth; ++round)
    for (Index count = size(); count-- > 0;)
      nthFromEnd(count).nearView[direction] =
          viewFrom(nthFromEnd(count), [&](const Vertex &next) { return next.nearView[direction]; });
}

const StaticShape &Outline::shapeOf(Index vertex) const {
  static const StaticShape unknown;
  const std::span<const Index> given = tensorsGivenBy(*vertices_[vertex].node);
  return given.empty() ? unknown : graphOf(vertex).tensors[given.front()].shape;
}

Outline::Link Outline::sourceOf(Index graph, Index tensor) const {
  const Graph &within = side_.snapshot->graphs[graph];
  const Index source = uncast_[graph][tensor];
  const Index producer = within.tensors[source].producer;
  if (producer == none)
    return {};
  // A node's results are numbered one after the other.
  return {vertexOf(graph, producer), source - within.nodes[producer].outputs.front()};
}

} // namespace quantlens::snapshot
