#pragma once

#include "core/layout/Layout.h"

#include <vector>

namespace quantlens::layout {

/// Which edges are drawn, and the row of everything that they join.
struct Plan {
  /// The diagram's boxes, then one for each stub.
  std::vector<Size> boxes;
  std::vector<int> rows;
  /// The diagram's edges that are drawn, then one for each stub. All lead to a later row.
  std::vector<Edge> edges;
  /// For each of the former, its position in the diagram.
  std::vector<int> drawnEdges;
  /// Without coordinates.
  std::vector<Stub> stubs;
  int rowCount = 0;
};

Plan planRows(const Diagram &diagram);

/// One number for all edges that leave the same port of the same box.
inline uint64_t portKey(const Edge &edge) {
  return static_cast<uint64_t>(edge.from) << 32U | static_cast<uint32_t>(edge.port);
}

} // namespace quantlens::layout
