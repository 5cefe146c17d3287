#include "core/layout/Layout.h"

#include "core/layout/Dot.h"

#include <gtest/gtest.h>

#include <random>

namespace quantlens::layout {
namespace {

Diagram boxes(int count) {
  return {.boxes = std::vector<Size>(count, {120, 40}), .stubSize = {80, 18}};
}

/// Each box reads up to three of the `reach` boxes before it.
Diagram randomDiagram(unsigned seed, int count, int reach) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Diagram diagram = boxes(count);
  for (int to = 0; to < count; ++to) {
    diagram.boxes[to] = {60.0 + below(200), 20.0 + below(80)};
    for (int left = to == 0 ? 0 : below(4); left > 0; --left)
      diagram.edges.push_back({to - 1 - below(std::min(to, reach)), to, below(2)});
  }
  return diagram;
}

Diagram residualBlocks(int count) {
  Diagram diagram = boxes(3 * count + 1);
  for (int at = 0; at < 3 * count; at += 3)
    diagram.edges.insert(diagram.edges.end(),
                         {{at, at + 1}, {at + 1, at + 2}, {at + 2, at + 3}, {at, at + 3}});
  return diagram;
}

Layout layOutAfresh(const Diagram &diagram) {
  Placer placer;
  return layOut(diagram, placer);
}

bool touchesAny(const Rect &rect, const std::vector<Rect> &others, size_t first = 0) {
  for (size_t at = first; at < others.size(); ++at)
    if (rect.intersects(others[at]))
      return true;
  return false;
}

void expectRouted(const Route &route, const Rect &from, const Rect &to,
                  const std::vector<Rect> &obstacles) {
  ASSERT_GE(route.size(), 2U);
  EXPECT_NEAR(route.front().x, from.centre().x, 1e-6);
  EXPECT_EQ(route.front().y, from.bottom);
  EXPECT_EQ(route.back().y, to.top);
  EXPECT_TRUE(to.left < route.back().x && route.back().x < to.right);
  for (size_t at = 1; at < route.size(); ++at) {
    EXPECT_GT(route[at].y, route[at - 1].y);
    const Rect stretch = Rect::around(route[at - 1], {}).united(Rect::around(route[at], {}));
    EXPECT_FALSE(touchesAny(stretch, obstacles)) << "an edge runs through a box";
  }
}

/// Nothing overlaps, and each edge is either routed past all boxes or stands in two stubs.
Layout expectSound(const Diagram &diagram) {
  Layout layout = layOutAfresh(diagram);
  std::vector<Rect> rects = layout.boxes;
  for (const Stub &stub : layout.stubs)
    rects.push_back(stub.rect);
  for (size_t at = 0; at < rects.size(); ++at) {
    EXPECT_FALSE(touchesAny(rects[at], rects, at + 1)) << "box " << at << " overlaps another";
    EXPECT_EQ(layout.bounds.united(rects[at]), layout.bounds);
  }

  std::vector<int> stubCounts(diagram.edges.size());
  for (const Stub &stub : layout.stubs) {
    const Rect &box = layout.boxes[stub.box];
    expectRouted(stub.route, stub.isIncoming ? stub.rect : box, stub.isIncoming ? box : stub.rect,
                 rects);
    for (const int edge : stub.edges) {
      EXPECT_EQ(stub.box, stub.isIncoming ? diagram.edges[edge].to : diagram.edges[edge].from);
      ++stubCounts[edge];
    }
  }
  for (size_t at = 0; at < diagram.edges.size(); ++at) {
    const Edge &edge = diagram.edges[at];
    EXPECT_EQ(stubCounts[at], layout.routes[at].empty() ? 2 : 0);
    if (stubCounts[at] == 0)
      expectRouted(layout.routes[at], layout.boxes[edge.from], layout.boxes[edge.to], rects);
  }
  return layout;
}

TEST(Layout, RandomGraphsAreSound) {
  unsigned seed = 0;
  for (const int count : {0, 1, 2, 15, 130, 400})
    for (const int reach : {2, 6, 40, 400}) {
      SCOPED_TRACE(::testing::Message() << count << " boxes, reach " << reach);
      expectSound(randomDiagram(++seed, count, reach));
    }
}

TEST(Layout, IsTheSameWhateverWasLaidOutBefore) {
  const Diagram diagram = randomDiagram(1, 300, 8);
  Placer used;
  layOut(randomDiagram(2, 300, 8), used);
  const Layout first = layOutAfresh(diagram);
  const Layout second = layOut(diagram, used);
  EXPECT_EQ(first.boxes, second.boxes);
  EXPECT_EQ(first.routes, second.routes);
}

TEST(Layout, AChainStaysStraightAcrossPieces) {
  Diagram diagram = boxes(500);
  for (int at = 1; at < 500; ++at)
    diagram.edges.push_back({at - 1, at});
  const Layout layout = expectSound(diagram);
  EXPECT_EQ(layout.bounds.width(), 120);
  for (const Route &route : layout.routes)
    EXPECT_EQ(route.size(), 2U);
}

TEST(Layout, EqualPiecesArePlacedOnce) {
  Placer placer;
  layOut(residualBlocks(2000), placer);
  const size_t misses = placer.missCount();
  EXPECT_LT(misses, 10U) << "of about 180 pieces";
  layOut(residualBlocks(2000), placer);
  EXPECT_EQ(placer.missCount(), misses);
}

TEST(Layout, OnlyAFarEdgeBecomesStubs) {
  Diagram diagram = residualBlocks(100);
  diagram.edges.push_back({0, 300});
  const Layout layout = expectSound(diagram);
  ASSERT_EQ(layout.stubs.size(), 2U);
  EXPECT_TRUE(layout.routes.back().empty());
}

TEST(Layout, WideFansAreSound) {
  constexpr int width = 600;
  Diagram fanOutAndIn = boxes(width + 2);
  Diagram manyInputs = boxes(width + 1);
  for (int at = 0; at < width; ++at) {
    fanOutAndIn.edges.insert(fanOutAndIn.edges.end(), {{0, at + 1}, {at + 1, width + 1}});
    manyInputs.edges.push_back({at, width});
  }
  expectSound(fanOutAndIn);
  expectSound(manyInputs);
}

TEST(Layout, APieceTooDenseForDotIsPlacedPlainly) {
  constexpr int side = 55;
  Diagram diagram = boxes(2 * side);
  for (int from = 0; from < side; ++from)
    for (int to = side; to < 2 * side; ++to)
      diagram.edges.push_back({from, to});
  const Layout layout = expectSound(diagram);
  EXPECT_EQ(layout.bounds.width(), side * (120 + Piece::spacing) - Piece::spacing);
}

TEST(Layout, CanBeCancelled) {
  std::stop_source stop;
  const Job job(stop.get_token(), [&](auto...) { stop.request_stop(); });
  Placer placer;
  EXPECT_THROW(layOut(residualBlocks(200), placer, job), Cancelled);
}

TEST(Dot, UncrossesLinksAndKeepsCellsApart) {
  const auto centres = placeWithDot({.cells = {{0, 50}, {1, 101}, {1, 101}, {2, 50}, {2, 50}},
                                     .links = {{0, 1}, {0, 2}, {1, 4}, {2, 3}}});
  ASSERT_TRUE(centres);
  const std::vector<double> &x = *centres;
  EXPECT_EQ(x[1] < x[2], x[4] < x[3]);
  EXPECT_NEAR(std::abs(x[1] - x[2]), 101 + Piece::spacing, 1.5);
}

} // namespace
} // namespace quantlens::layout
