#pragma once

#include "core/snapshot/Propagation.h"

#include <optional>
#include <span>
#include <unordered_map>

namespace quantlens::drawing {

/// The states of propagation by node, for colouring. Nothing, or null, stands for what takes no
/// part. Valid for as long as its propagation.
class StateMap {
public:
  using State = std::optional<snapshot::PortState>;

  explicit StateMap(const snapshot::Propagation &propagation);

  /// A requantize at any of its ports, as that is what one looks for; else the state of its result.
  State ofNode(snapshot::NodeId node) const;
  const snapshot::PropagationPort *port(snapshot::NodeId node, snapshot::Index index,
                                        bool isResult) const;
  State ofPort(snapshot::NodeId node, snapshot::Index index, bool isResult) const;
  /// As `reader` sees the tensor, else as its producer gives it.
  State ofEdge(const snapshot::Graph &graph, snapshot::Index tensor,
               const snapshot::Node &reader) const;

private:
  std::span<const snapshot::PropagationPort *const> portsOf(snapshot::NodeId node) const;

  std::unordered_map<snapshot::NodeId, std::vector<const snapshot::PropagationPort *>> ports_;
};

} // namespace quantlens::drawing
