#pragma once

#include "core/layout/Geometry.h"
#include "core/support/Job.h"

#include <vector>

/// Boxes and edges in, coordinates out, in time linear in their number.
///
/// Boxes stand in rows (Plan.h), and an edge that skips rows gets a lane of its own in each
/// (Grid.h). Graphviz's `dot` needs minutes for thousands of boxes, so the rows are cut into pieces
/// where few edges pass, and `dot` orders one piece at a time (Order.h, Dot.h). The pieces are
/// joined along one straight path from top to bottom (Spine.h), against which the rest is packed
/// (Columns.h). Edges run straight down through a row and bend only in the gaps between rows
/// (Routes.h), so none touches a box, and a join between pieces looks like any other gap.
namespace quantlens::layout {

struct Edge {
  /// Positions in Diagram::boxes, with `from` before `to`.
  int from = 0;
  int to = 0;
  /// Edges that leave the same port of a box share their way for as long as they can.
  int port = 0;
};

struct Diagram {
  std::vector<Size> boxes;
  std::vector<Edge> edges;
  Size stubSize;
};

/// Points from top to bottom. Two that differ in x are joined by a curve that leaves the one and
/// enters the other vertically.
using Route = std::vector<Point>;

/// Stands, next to a box, for all its edges of one direction that reach too far to be drawn.
struct Stub {
  int box = 0;
  /// Above the box, for edges that enter it; else below, for edges that leave it.
  bool isIncoming = false;
  std::vector<int> edges;
  Rect rect;
  Route route;
};

struct Layout {
  std::vector<Rect> boxes;
  /// One for each edge; empty for an edge that a pair of stubs stands for.
  std::vector<Route> routes;
  std::vector<Stub> stubs;
  Rect bounds;
};

Layout layOut(const Diagram &diagram, const Job &job = {});

} // namespace quantlens::layout
