#pragma once

#include "core/layout/Geometry.h"
#include "core/layout/Placer.h"
#include "core/support/Job.h"

#include <vector>

/// Boxes and edges in, coordinates out, in time linear in their number.
///
/// `dot` needs minutes for thousands of boxes, so the graph is cut into pieces where few edges
/// cross (Pieces.h). The pieces are stacked as rows of boxes (Plan.h), and an edge that skips rows
/// gets a lane of its own in each (Grid.h). `dot` orders and positions the rows of one piece at a
/// time (Placer.h). Edges run straight down through a row and bend only in the gaps between rows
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

/// Keep `placer` from one call to the next: pieces that it has seen cost nothing.
Layout layOut(const Diagram &diagram, Placer &placer, const Job &job = {});

} // namespace quantlens::layout
