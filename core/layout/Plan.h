#pragma once

#include "core/layout/Layout.h"

#include <vector>

namespace quantlens::layout {

inline constexpr int none = -1;

/// What lies directly in one frame, or in none, and the row of each part of that.
struct Plan {
  /// An edge enters a frame through an inlet in its first row, and leaves through an outlet in its
  /// last. Those are the gates.
  enum class Kind : uint8_t { Box, Frame, Inlet, StubAbove, Outlet, StubBelow };

  struct Part {
    Kind kind = Kind::Box;
    /// Its position among the diagram's boxes, the plans, or the stubs.
    int index = none;
    /// Around the top of the line along which it is lined up with others.
    Rect extent;
    /// For a frame, the rows within it.
    int rowSpan = 1;

    bool isGate() const { return kind == Kind::Inlet || kind == Kind::Outlet; }
  };

  /// Where an edge that ends at a frame goes on within it.
  struct Joint {
    /// A part of the frame's own plan.
    int gate = none;
    /// The gate's x, once that plan is placed.
    double shift = 0;
  };

  struct Link : Edge {
    Joint start;
    Joint end;
  };

  /// Boxes and frames, each after those that lead to it; then gates and stubs.
  std::vector<Part> parts;
  /// One for each box and frame (Tiers.h).
  std::vector<int> tiers;
  /// All lead to a later row.
  std::vector<Link> edges;
  std::vector<int> rows;
  int rowCount = 0;
};

/// Cuts the plan into tiers and gives each part its row.
void planTiersAndRows(Plan &plan);
/// Keeps the tiers.
void planRows(Plan &plan);
/// For each edge, whether it reaches too far to be drawn.
std::vector<bool> findFarEdges(const Plan &plan);
/// With the rows within the frames of each row: how many lie above it. The last is the sum of all.
std::vector<int> depthsOfRows(const Plan &plan);

/// One number for all edges that leave the same port of the same box.
inline uint64_t portKey(const Edge &edge) {
  return static_cast<uint64_t>(edge.from) << 32U | static_cast<uint32_t>(edge.port);
}

} // namespace quantlens::layout
