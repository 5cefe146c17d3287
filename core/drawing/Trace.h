#pragma once

#include "core/drawing/Scene.h"

#include <limits>

namespace quantlens::drawing {

enum class Direction : uint8_t { Upstream, Downstream, Both };

/// For each node, whether it is one of `starts` or at most `distance` ops from one, going one way
/// only. Casts on the way are not counted, so that quantizing does not shorten the reach.
std::vector<bool> reach(const snapshot::Graph &graph, const std::vector<snapshot::Index> &starts,
                        Direction direction, int distance = std::numeric_limits<int>::max());

/// What in a scene lies on the way to or from some of its nodes.
struct Trace {
  Trace(const Scene &scene, const std::vector<snapshot::Index> &starts, Direction direction);

  /// One for each of the scene's.
  std::vector<bool> items;
  std::vector<bool> wires;
};

/// What is off the way is painted in this.
inline Colour faded(Colour colour) {
  return tint(colour, 0.2);
}

} // namespace quantlens::drawing
