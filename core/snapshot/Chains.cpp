#include "core/snapshot/Chains.h"

#include "core/snapshot/Describe.h"

#include <algorithm>

namespace quantlens::snapshot {
namespace {

Index sourceOf(const Node &cast) {
  return cast.inputs.front().tensor;
}

/// The cast that feeds `cast`.
Index parentOf(const Graph &graph, const Node &cast) {
  const Index producer = graph.tensors[sourceOf(cast)].producer;
  return producer != none && isCast(graph.nodes[producer].kind) ? producer : none;
}

ChainKind kindOf(const Graph &graph, const Chain &chain) {
  bool quantizes = false;
  bool dequantizes = false;
  for (const Index index : chain.nodes) {
    const Node &cast = graph.nodes[index];
    if (cast.kind == NodeKind::Requantize ||
        (cast.kind == NodeKind::Quantize && parentOf(graph, cast) != none))
      return ChainKind::Requantize;
    (cast.kind == NodeKind::Quantize ? quantizes : dequantizes) = true;
  }
  if (quantizes && dequantizes)
    return ChainKind::Pair;
  return quantizes ? ChainKind::Quantize : ChainKind::Dequantize;
}

std::string pathTo(const Graph &graph, const Chain &chain, Index last) {
  std::vector<Index> tensors;
  for (Index index = last; index != none; index = parentOf(graph, graph.nodes[index]))
    tensors.push_back(graph.nodes[index].outputs.front());
  std::string path(nameOf(graph.tensors[chain.source].type));
  for (auto tensor = tensors.rbegin(); tensor != tensors.rend(); ++tensor)
    path.append(" → ").append(nameOf(graph.tensors[*tensor].type));
  return path;
}

} // namespace

void findChains(Graph &graph) {
  std::vector<int> depths(graph.nodes.size(), 0);
  for (Index index = 0; index < std::ssize(graph.nodes); ++index) {
    Node &cast = graph.nodes[index];
    if (!isCast(cast.kind))
      continue;
    if (const Index parent = parentOf(graph, cast); parent != none) {
      cast.chain = graph.nodes[parent].chain;
      depths[index] = depths[parent] + 1;
    } else {
      cast.chain = static_cast<Index>(graph.chains.size());
      graph.chains.push_back({.source = sourceOf(cast)});
    }
    graph.chains[cast.chain].nodes.push_back(index);
  }
  for (Chain &chain : graph.chains) {
    chain.kind = kindOf(graph, chain);
    chain.path =
        pathTo(graph, chain, std::ranges::max(chain.nodes, {}, [&](Index i) { return depths[i]; }));
  }
}

} // namespace quantlens::snapshot
