#include "core/layout/Layout.h"

#include "core/layout/Dot.h"
#include "tests/layout/BrokenGraphviz.h"
#include "tests/layout/Flaws.h"
#include "tests/testing/Testing.h"

#include <gtest/gtest.h>

#include <clocale>
#include <cmath>
#include <cstdlib>
#include <random>

namespace quantlens::layout {
namespace {

Diagram boxes(int count) {
  return {.boxes = std::vector<Size>(count, {120, 40}),
          .sizeOfStub = [](const Stub &) { return Size{80, 18}; }};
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

/// Branches that part and join again, nested at random. Returns the box at which they end.
int addNestedBranches(Diagram &diagram, int from, int depth, std::mt19937 &random) {
  for (unsigned steps = 1 + random() % 3; steps > 0; --steps) {
    std::vector<int> ends{from};
    if (depth > 0 && random() % 2 == 0) {
      ends.resize(random() % 2);
      for (unsigned branches = 1 + random() % 2; branches > 0; --branches)
        ends.push_back(addNestedBranches(diagram, from, depth - 1, random));
      std::ranges::shuffle(ends, random);
    }
    from = static_cast<int>(diagram.boxes.size());
    diagram.boxes.push_back({60.0 + random() % 200, 40});
    for (const int end : ends)
      diagram.edges.push_back({end, from, /*port=*/from});
  }
  return from;
}

/// `after` starts at the last box of `before`.
Diagram joined(Diagram before, const Diagram &after) {
  const int offset = static_cast<int>(before.boxes.size()) - 1;
  before.boxes.insert(before.boxes.end(), after.boxes.begin() + 1, after.boxes.end());
  for (const Edge &edge : after.edges)
    before.edges.push_back({edge.from + offset, edge.to + offset, edge.port});
  return before;
}

/// Each box reads the one before it, and half of them an earlier one as well.
Diagram tangledChain(unsigned seed, int count) {
  std::mt19937 random(seed);
  Diagram diagram = boxes(count);
  for (int to = 1; to < count; ++to) {
    diagram.edges.push_back({to - 1, to});
    if (const int from = to - 2 - static_cast<int>(random() % 6); from >= 0 && random() % 2 == 0)
      diagram.edges.push_back({from, to});
  }
  return diagram;
}

/// Around some of the boxes from `begin` to `end`, and again within those.
void addFrames(Diagram &diagram, int begin, int end, std::mt19937 &random) {
  for (int length = 0; begin < end; begin += length) {
    length = 1 + static_cast<int>(random() % (end - begin));
    if (random() % 3 == 0)
      continue;
    diagram.frames.push_back({begin, begin + length, 40.0 + random() % 200});
    addFrames(diagram, begin + 1, begin + length, random);
  }
}

int crossingsIn(const Layout &layout) {
  return flawsOf(layout.boxes, layout.routes).crossings;
}

void expectRouted(const Route &route, const Rect &from, const Rect &to) {
  ASSERT_GE(route.size(), 2U);
  EXPECT_NEAR(route.front().x, from.centre().x, 1e-6);
  EXPECT_EQ(route.front().y, from.bottom);
  EXPECT_EQ(route.back().y, to.top);
  EXPECT_TRUE(to.left < route.back().x && route.back().x < to.right);
  for (size_t at = 1; at < route.size(); ++at)
    EXPECT_GT(route[at].y, route[at - 1].y);
}

/// Nothing overlaps, and each edge is either routed past all boxes or stands in two stubs.
Layout expectSound(const Diagram &diagram) {
  Layout layout = layOut(diagram);
  std::vector<Rect> rects = layout.boxes;
  std::vector<Route> routes = layout.routes;
  for (const Stub &stub : layout.stubs) {
    rects.push_back(stub.rect);
    routes.push_back(stub.route);
  }
  const Flaws flaws = flawsOf(rects, routes);
  EXPECT_EQ(flaws.overlaps, 0);
  EXPECT_EQ(flaws.piercings, 0);
  for (const Rect &rect : rects)
    EXPECT_EQ(layout.bounds.united(rect), layout.bounds);

  std::vector<int> stubCounts(diagram.edges.size());
  for (const Stub &stub : layout.stubs) {
    const Rect &box = layout.boxes[stub.box];
    expectRouted(stub.route, stub.isIncoming ? stub.rect : box, stub.isIncoming ? box : stub.rect);
    for (const int edge : stub.edges) {
      EXPECT_EQ(stub.box, stub.isIncoming ? diagram.edges[edge].to : diagram.edges[edge].from);
      ++stubCounts[edge];
    }
  }
  for (size_t at = 0; at < diagram.edges.size(); ++at) {
    const Edge &edge = diagram.edges[at];
    EXPECT_EQ(stubCounts[at], layout.routes[at].empty() ? 2 : 0);
    if (stubCounts[at] == 0)
      expectRouted(layout.routes[at], layout.boxes[edge.from], layout.boxes[edge.to]);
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

TEST(Layout, AFrameHoldsItsBoxesAndKeepsAllElseOut) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Diagram diagram = randomDiagram(seed, seed % 8 == 0 ? 400 : 60, seed % 3 == 0 ? 400 : 5);
    addFrames(diagram, 0, static_cast<int>(diagram.boxes.size()), random);
    const Layout layout = expectSound(diagram);
    for (size_t index = 0; index < diagram.frames.size(); ++index) {
      const Frame &frame = diagram.frames[index];
      const Rect &rect = layout.frames[index].rect;
      const auto holds = [&](int box) { return frame.begin <= box && box < frame.end; };
      const auto isApart = [&](bool isHeld, const Rect &other) {
        return isHeld ? rect.united(other) == rect : !rect.intersects(other);
      };
      std::vector<Route> others;
      for (size_t edge = 0; edge < diagram.edges.size(); ++edge)
        if (!holds(diagram.edges[edge].from) && !holds(diagram.edges[edge].to))
          others.push_back(layout.routes[edge]);
      ASSERT_EQ(flawsOf({rect}, others).piercings, 0);
      const Rect title{rect.left, rect.top, rect.left + frame.titleWidth, rect.top + titleHeight};
      ASSERT_EQ(flawsOf({title}, layout.routes).piercings, 0);
      for (int box = 0; box < std::ssize(diagram.boxes); ++box)
        ASSERT_TRUE(isApart(holds(box), layout.boxes[box]) && !title.intersects(layout.boxes[box]));
      for (size_t later = index + 1; later < diagram.frames.size(); ++later)
        ASSERT_TRUE(isApart(holds(diagram.frames[later].begin), layout.frames[later].rect));
    }
  }
}

TEST(Layout, EdgesPassThroughFramesWithoutCrossingOrBending) {
  Diagram strands = boxes(9);
  strands.edges = {{0, 5}, {1, 3}, {2, 4}, {3, 8}, {4, 6}, {5, 7}};
  strands.frames = {{3, 6, 50}, {6, 9, 50}};
  EXPECT_EQ(crossingsIn(expectSound(strands)), 0);

  Diagram fan = boxes(7);
  fan.edges = {{0, 1}, {0, 2}, {0, 3}, {2, 4}, {3, 5}, {1, 6}};
  fan.frames = {{1, 4, 50}};
  EXPECT_EQ(crossingsIn(expectSound(fan)), 0);

  Diagram blocks = residualBlocks(20);
  for (int begin = 1; begin < 60; begin += 3)
    blocks.frames.push_back({begin, begin + 3, 200});
  for (const Rect &box : expectSound(blocks).boxes)
    ASSERT_EQ(box.centre().x, 0);
}

TEST(Layout, WhereGraphvizFailsTheRowsAreStillSorted) {
  const BrokenGraphviz broken;
  expectSound(randomDiagram(901, 300, 9));
  std::mt19937 random(902);
  Diagram branches = boxes(1);
  addNestedBranches(branches, 0, 4, random);
  EXPECT_EQ(crossingsIn(expectSound(branches)), 0);
  EXPECT_GT(BrokenGraphviz::failureCount(), 0);
}

TEST(Layout, GraphvizGetsBoundedWorkWhateverItHasSeenBefore) {
  Diagram diagram = randomDiagram(903, 3000, 12);
  diagram.effort = 0.1;
  const size_t before = dotRunCount();
  const Layout layout = layOut(diagram);
  const size_t bounded = dotRunCount() - before;
  EXPECT_GT(bounded, 0U);
  diagram.effort = 0.3;
  layOut(diagram);
  EXPECT_GT(dotRunCount() - before, 2 * bounded);
  diagram.effort = 0.1;
  EXPECT_EQ(layOut(diagram).boxes, layout.boxes);
}

TEST(Layout, ADecimalCommaChangesNothing) {
  const testing::ScratchFolder scratch;
  const auto source = scratch.write(
      "source",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
  const std::string compile =
      "localedef --quiet -c -i '" + source.string() + "' '" + (scratch / "comma").string() + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): its status only tells of the missing categories.
  std::ignore = std::system(compile.c_str());
  if (!std::filesystem::exists(scratch / "comma/LC_NUMERIC"))
    GTEST_SKIP() << "no locale could be made";
  const auto listPlaces = [] {
    std::string places;
    for (const Rect &box : layOut(randomDiagram(904, 200, 8)).boxes)
      places +=
          std::to_string(std::lround(box.left)) + " " + std::to_string(std::lround(box.top)) + " ";
    return places;
  };
  const auto listWithComma = [&] {
    setenv("LOCPATH", scratch.path().c_str(), 1);
    const bool isSet = std::setlocale(LC_NUMERIC, "comma") != nullptr;
    scratch.write("places", listPlaces());
    std::_Exit(isSet ? 0 : 1);
  };
  // In a process of its own, since known pieces do not reach Graphviz again.
  EXPECT_EXIT(listWithComma(), ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(testing::contentsOf(scratch / "places"), listPlaces());
}

TEST(Flaws, AreFound) {
  const Flaws flaws = flawsOf({{0, 0, 10, 10}, {5, 5, 15, 15}, {40, 0, 50, 10}},
                              {{{45, -5}, {45, 20}}, {{0, 30}, {9, 40}}, {{9, 30}, {0, 40}}});
  EXPECT_EQ(flaws.overlaps, 1);
  EXPECT_EQ(flaws.piercings, 1);
  EXPECT_EQ(flaws.crossings, 1);
}

TEST(Layout, NestedBranchesNeverCross) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    Diagram diagram = boxes(1);
    addNestedBranches(diagram, 0, 3, random);
    EXPECT_EQ(crossingsIn(expectSound(diagram)), 0) << "seed " << seed;
  }
}

TEST(Layout, ShuffledTreesAreUntangled) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Diagram diagram = boxes(80);
    for (int to = 1; to < 80; ++to)
      diagram.edges.push_back({static_cast<int>(random() % to), to});
    EXPECT_EQ(crossingsIn(expectSound(diagram)), 0) << "seed " << seed;
  }
}

TEST(Layout, SourcesStandInTheOrderOfTheirEdges) {
  Diagram diagram = boxes(4);
  diagram.edges = {{2, 3}, {0, 3}, {1, 3}};
  const Layout layout = expectSound(diagram);
  EXPECT_LT(layout.boxes[2].left, layout.boxes[0].left);
  EXPECT_LT(layout.boxes[0].left, layout.boxes[1].left);
  EXPECT_EQ(layout.boxes[0].left, layout.boxes[3].left);
}

TEST(Layout, AChangeInOnePlaceLeavesTheRestAsItWas) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Diagram above = joined(tangledChain(seed, 100), residualBlocks(1));
    const Diagram below = joined(residualBlocks(1), tangledChain(seed + 100, 100));
    const Layout first = layOut(joined(joined(above, tangledChain(1, 20)), below));
    const Layout second = layOut(joined(joined(above, tangledChain(2, 45)), below));
    for (size_t box = 0; box < above.boxes.size(); ++box)
      ASSERT_EQ(first.boxes[box], second.boxes[box]) << "seed " << seed;
    const double shift = second.bounds.bottom - first.bounds.bottom;
    for (size_t back = 0; back < below.boxes.size(); ++back) {
      ASSERT_EQ(first.boxes.rbegin()[back].left, second.boxes.rbegin()[back].left);
      ASSERT_EQ(first.boxes.rbegin()[back].top + shift, second.boxes.rbegin()[back].top);
    }
  }
}

TEST(Layout, OverlappingSkipsDoNotDriftSideways) {
  Diagram diagram = boxes(3000);
  for (int to = 1; to < 3000; ++to) {
    diagram.edges.push_back({to - 1, to});
    if (to >= 5)
      diagram.edges.push_back({to - 5, to});
  }
  EXPECT_LT(expectSound(diagram).bounds.width(), 1200);
}

TEST(Layout, BranchesOffOneSourceStandWhereTheyAreUsed) {
  constexpr int rungs = 40;
  Diagram ladder = boxes(2 * rungs + 1);
  for (int rung = 1; rung < 2 * rungs; rung += 2)
    ladder.edges.insert(ladder.edges.end(), {{0, rung}, {rung, rung + 1}, {rung - 1, rung + 1}});
  const Layout layout = expectSound(ladder);
  EXPECT_TRUE(layout.stubs.empty());
  EXPECT_LT(layout.bounds.width(), 700);
}

TEST(Layout, AChainIsStraight) {
  Diagram diagram = boxes(500);
  for (int at = 1; at < 500; ++at)
    diagram.edges.push_back({at - 1, at});
  const Layout layout = expectSound(diagram);
  EXPECT_EQ(layout.bounds.width(), 120);
  for (const Route &route : layout.routes)
    EXPECT_EQ(route.size(), 2U);
}

TEST(Layout, TheTrunkIsStraightWhateverPassesIt) {
  const Layout layout = expectSound(tangledChain(1, 1000));
  for (const Rect &box : layout.boxes)
    ASSERT_EQ(box.centre().x, 0);
}

TEST(Layout, EqualPiecesAreOrderedOnce) {
  const size_t before = dotRunCount();
  layOut(residualBlocks(2000));
  const size_t after = dotRunCount();
  EXPECT_LE(after - before, 2U) << "of 2,000 pieces";
  layOut(residualBlocks(3000));
  EXPECT_EQ(dotRunCount(), after);
}

TEST(Dot, UncrossesLinksAndKeepsTheOrderOfEntries) {
  const auto keys =
      orderWithDot({.cellCount = 6, .entryCount = 3, .links = {{0, 5}, {1, 3}, {2, 4}}});
  ASSERT_TRUE(keys);
  const std::vector<int> &key = *keys;
  EXPECT_TRUE(key[0] < key[1] && key[1] < key[2]);
  EXPECT_TRUE(key[5] < key[3] && key[3] < key[4]);
}

TEST(Layout, OnlyAFarEdgeBecomesStubs) {
  Diagram diagram = residualBlocks(100);
  diagram.edges.push_back({0, 300});
  const Layout layout = expectSound(diagram);
  ASSERT_EQ(layout.stubs.size(), 2U);
  EXPECT_TRUE(layout.routes.back().empty());
}

TEST(Layout, WideFansAreFoldedIntoTiers) {
  constexpr int width = 600;
  Diagram fanOutAndIn = boxes(width + 2);
  Diagram manyInputs = boxes(width + 1);
  for (int at = 0; at < width; ++at) {
    fanOutAndIn.edges.insert(fanOutAndIn.edges.end(), {{0, at + 1}, {at + 1, width + 1}});
    manyInputs.edges.push_back({at, width});
  }
  for (const Diagram &diagram : {fanOutAndIn, manyInputs, boxes(width)})
    EXPECT_LT(expectSound(diagram).bounds.width(), 120 * width / 4);
}

TEST(Layout, DenseGraphsAreSound) {
  constexpr int side = 55;
  Diagram diagram = boxes(2 * side);
  for (int from = 0; from < side; ++from)
    for (int to = side; to < 2 * side; ++to)
      diagram.edges.push_back({from, to});
  expectSound(diagram);
}

TEST(Layout, CanBeCancelled) {
  std::stop_source stop;
  const Job job(stop.get_token(), [&](auto...) { stop.request_stop(); });
  EXPECT_THROW(layOut(residualBlocks(200), job), Cancelled);
}

} // namespace
} // namespace quantlens::layout
