#include "core/drawing/StateMap.h"

#include <algorithm>

namespace quantlens::drawing {

using namespace snapshot;

StateMap::StateMap(const Propagation &propagation) {
  for (const PropagationPort &port : propagation.ports)
    ports_[port.node].push_back(&port);
}

std::span<const PropagationPort *const> StateMap::portsOf(NodeId node) const {
  const auto found = ports_.find(node);
  if (found == ports_.end())
    return {};
  return found->second;
}

StateMap::State StateMap::ofNode(NodeId node) const {
  const auto ports = portsOf(node);
  if (ports.empty())
    return std::nullopt;
  const auto weight = [](const PropagationPort *port) {
    return std::pair(port->state >= PortState::RequantizeOnInput, port->isResult);
  };
  return std::ranges::max(ports, {}, weight)->state;
}

const PropagationPort *StateMap::port(NodeId node, Index index, bool isResult) const {
  for (const PropagationPort *port : portsOf(node))
    if (port->index == index && port->isResult == isResult)
      return port;
  return nullptr;
}

StateMap::State StateMap::ofPort(NodeId node, Index index, bool isResult) const {
  const PropagationPort *found = port(node, index, isResult);
  return found ? State(found->state) : std::nullopt;
}

StateMap::State StateMap::ofEdge(const Graph &graph, Index tensor, const Node &reader) const {
  const auto operand = std::ranges::find(reader.inputs, tensor, &Port::tensor);
  if (const State state = ofPort(reader.id, operand - reader.inputs.begin(), /*isResult=*/false))
    return state;
  const Node &producer = graph.nodes[graph.tensors[tensor].producer];
  const auto result = std::ranges::find(producer.outputs, tensor);
  return ofPort(producer.id, result - producer.outputs.begin(), /*isResult=*/true);
}

} // namespace quantlens::drawing
