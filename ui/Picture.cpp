#include "ui/Picture.h"

#include <algorithm>

namespace quantlens::ui {

using namespace snapshot;

Narrowing narrowingOf(const Snapshot &snapshot) {
  Narrowing narrowing = Narrowing::None;
  for (const Graph &graph : snapshot.graphs) {
    for (const Tensor &tensor : graph.tensors) {
      if (tensor.precision == Precision::Float16)
        narrowing = std::max(narrowing, Narrowing::Float16);
      if (!tensor.params || isFloat(tensor.type))
        continue;
      narrowing = Narrowing::IntegerTensors;
      for (const Index reader : tensor.consumers)
        if (graph.nodes[reader].kind == NodeKind::Op)
          return Narrowing::IntegerOps;
    }
  }
  return narrowing;
}

std::shared_ptr<const Scenes> makeScenes(const std::shared_ptr<const Snapshot> &snapshot,
                                         const Folding &folding, const Job &job) {
  return std::make_shared<Scenes>(snapshot, folding, drawing::buildScenes(*snapshot, folding, job));
}

Picture::Picture(std::shared_ptr<const Snapshot> snapshot, const Job &job, const Folding &folding)
    : snapshot_(std::move(snapshot)), scenes_(makeScenes(snapshot_, folding, job)),
      legend_(*snapshot_), narrowing_(narrowingOf(*snapshot_)), callers_(snapshot_->graphs.size()) {
  for (Index graph = 0; graph < std::ssize(snapshot_->graphs); ++graph) {
    const std::vector<Node> &nodes = snapshot_->graphs[graph].nodes;
    for (Index node = 0; node < std::ssize(nodes); ++node) {
      locations_[nodes[node].id] = {graph, node};
      if (nodes[node].origin != 0)
        derivedFrom_.try_emplace(nodes[node].origin, nodes[node].id);
      for (const Index callee : nodes[node].callees)
        callers_[callee].push_back(nodes[node].id);
    }
    for (const RemovedNode &removed : snapshot_->graphs[graph].removed)
      neighbours_[removed.id] = removed.neighbour;
  }
}

std::optional<Location> Picture::locate(NodeId id) const {
  const auto found = locations_.find(id);
  return found == locations_.end() ? std::nullopt : std::optional(found->second);
}

const Node *Picture::find(NodeId id) const {
  const std::optional<Location> at = locate(id);
  return at ? &snapshot_->graphs[at->graph].nodes[at->node] : nullptr;
}

NodeId Picture::counterpartOf(const Node &other) const {
  if (locations_.contains(other.id))
    return other.id;
  if (const auto found = derivedFrom_.find(other.id); found != derivedFrom_.end())
    return found->second;
  return locations_.contains(other.origin) ? other.origin : 0;
}

NodeId Picture::neighbourOfRemoved(NodeId id) const {
  const auto found = neighbours_.find(id);
  return found == neighbours_.end() ? 0 : found->second;
}

bool Picture::hasLeft(NodeId id, const Graph &earlier) const {
  const std::vector<Graph> &graphs = snapshot_->graphs;
  const std::optional<Location> at = locate(id);
  return at && graphs[at->graph].name != earlier.name &&
         std::ranges::find(graphs, earlier.name, &Graph::name) != graphs.end();
}

} // namespace quantlens::ui
