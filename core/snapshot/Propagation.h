#pragma once

#include "core/snapshot/Snapshot.h"

namespace quantlens::snapshot {

enum class PortState : uint8_t {
  Empty,
  Propagated,
  Immutable,
  RequantizeOnInput,
  RequantizeOnOutput
};

struct PropagationPort {
  NodeId node = 0;
  /// Into the node's `outputs` or `inputs`.
  Index index = 0;
  bool isResult = false;
  PortState state = PortState::Empty;
  /// What the op sees there, after any requantize: "int8, scale 0.02, zero point -3". May be empty.
  std::string type;
  /// What gave it that: "same scale", "bias", "calibrated". May be empty.
  std::string rule;
  /// The last worklist item changed it.
  bool isFresh = false;
};

/// Propagation at one moment.
struct Propagation {
  /// The op that was just handled; 0 before the first and after the last.
  NodeId current = 0;
  /// The next one first. An op may wait more than once.
  std::vector<NodeId> worklist;
  /// The float ports of all ops that take part, in graph order.
  std::vector<PropagationPort> ports;
};

} // namespace quantlens::snapshot
