#pragma once

#include "core/layout/Geometry.h"
#include "core/support/Job.h"

#include <functional>
#include <vector>

/// Boxes and edges in, coordinates out, in time linear in their number.
///
/// Boxes stand in rows (Plan.h), and an edge that skips rows gets a lane of its own in each
/// (Grid.h). Graphviz's `dot` needs minutes for thousands of boxes, so the rows are cut into pieces
/// where few edges pass, and `dot` orders one piece at a time (Order.h, Dot.h). The pieces are
/// joined along one straight path from top to bottom (Spine.h), against which the rest is packed
/// (Columns.h). Edges run straight down through a row and bend only in the gaps between rows
/// (Routes.h), so none touches a box, and a join between pieces looks like any other gap. The
/// inside of a frame is laid out in the same way, and then stands in its row like a box
/// (Nesting.h).
namespace quantlens::layout {

struct Edge {
  /// Positions in Diagram::boxes, with `from` before `to`.
  int from = 0;
  int to = 0;
  /// Edges that leave the same port of a box share their way for as long as they can.
  int port = 0;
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

/// Of the strip along a frame's top.
inline constexpr double titleHeight = 20;

/// A border around some boxes, which keeps all others out.
struct Frame {
  /// The positions of its first box, and of the first one after it.
  int begin = 0;
  int end = 0;
  double titleWidth = 0;
};

struct Diagram {
  std::vector<Size> boxes;
  std::vector<Edge> edges;
  /// By their first box, the outer one first. None is empty, or lies only partly in another.
  std::vector<Frame> frames;
  std::function<Size(const Stub &)> sizeOfStub;
  /// Its share of the work that `dot` may do for one model.
  double effort = 1;
};

struct PlacedFrame {
  Rect rect;
  /// The x along which its boxes are lined up.
  double spine = 0;
};

struct Layout {
  std::vector<Rect> boxes;
  /// One for each edge; empty for an edge that a pair of stubs stands for.
  std::vector<Route> routes;
  std::vector<Stub> stubs;
  std::vector<PlacedFrame> frames;
  Rect bounds;
};

Layout layOut(const Diagram &diagram, const Job &job = {});

} // namespace quantlens::layout
