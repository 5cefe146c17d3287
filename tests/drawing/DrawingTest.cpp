#include "tests/drawing/DrawingFixture.h"

#include "core/drawing/Trace.h"
#include "core/support/Text.h"

#include <random>

namespace quantlens::drawing {
namespace {

using namespace snapshot;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Drawing, OnlyThePartOfAWireInViewIsPainted) {
  struct WireRecorder : Canvas {
    void box(const Rect &, const BoxStyle &) override {}
    void wire(std::span<const Point> route, Colour, double) override {
      routes.emplace_back(route.begin(), route.end());
    }
    void triangle(const std::array<Point, 3> &, Colour) override {}
    void text(Point, std::string_view, Font, Colour, Align) override {}

    std::vector<layout::Route> routes;
  };
  const Index input = add({.kind = NodeKind::Input, .type = "INPUT"});
  Index last = input;
  for (int count = 0; count < 30; ++count)
    last = add({.type = "TANH", .inputs = {{last}}});
  add({.type = "ADD", .inputs = {{input}, {last}}});
  const Scene drawn = scene();
  const auto skip =
      std::ranges::max(drawn.wires, {}, [](const Scene::Wire &wire) { return wire.route.size(); });

  WireRecorder whole;
  paint(drawn, {.area = drawn.bounds}, whole);
  EXPECT_THAT(whole.routes, ::testing::Contains(skip.route));

  WireRecorder middle;
  const double laneX = skip.route[skip.route.size() / 2].x;
  paint(drawn, {.area = Rect::around({laneX, drawn.bounds.centre().y}, {10, 10})}, middle);
  ASSERT_FALSE(middle.routes.empty());
  ASSERT_EQ(middle.routes.front().size(), 2U);
  EXPECT_EQ(middle.routes.front().front().x, laneX);
}

TEST_F(Drawing, AnEdgeThatPassesTheTracedOpByIsOffTheWay) {
  const Index input = add({.kind = NodeKind::Input, .type = "INPUT"});
  add({.type = "ADD", .inputs = {{add({.type = "TANH", .inputs = {{input}}})}, {input}}});
  const Scene drawn = scene();
  const Trace trace(drawn, {1}, Direction::Both);
  EXPECT_EQ(trace.items, std::vector(3, true));
  EXPECT_EQ(trace.wires, (std::vector{true, true, false}));
}

TEST_F(Drawing, AQuantizedResultShowsItsScaleWithinItsFootprint) {
  const Index result = add({.type = "ADD"}, ElementType::Int8);
  EXPECT_THAT(svg(), Not(HasSubstr("scale 0")));
  graph.tensors[result].params.emplace().scales = {0.000123F};
  EXPECT_THAT(svg(), HasSubstr("scale 0.000123"));
  const Card card(model, graph, graph.nodes.back());
  EXPECT_LT(textWidth(card.scale(), {10, false}), card.footprint().width / 2);
}

TEST_F(Drawing, CastsOfAConstantAreMarkedInsideTheCardThatReadsIt) {
  const Index input = add({.kind = NodeKind::Input, .type = "INPUT"});
  const Index stored =
      add({.kind = NodeKind::Quantize, .castsConstant = true, .inputs = {{addConstant()}}},
          ElementType::Int8);
  const Index weights =
      add({.kind = NodeKind::Dequantize, .castsConstant = true, .inputs = {{stored}}});
  add({.type = "CONV_2D", .inputs = {{input}, {weights, "weights"}}});

  const Scene drawn = scene();
  EXPECT_EQ(drawn.items.size(), 2U);
  EXPECT_EQ(drawn.wires.size(), 1U);
  EXPECT_EQ(drawn.cardOf(1).node, 3);
  const Card card(model, graph, graph.nodes.back());
  ASSERT_EQ(card.rows().size(), 1U);
  const Card::Row &row = card.rows().front();
  EXPECT_EQ(row.role + "|" + row.value + "|" + row.casts + "|" + row.type, "weights|8x3|Q DQ|int8");
}

TEST_F(Drawing, AFewPlainValuesStandInPlaceOfTheirShape) {
  for (const bool isQuantized : {false, true}) {
    const Index constant = addConstant();
    graph.tensors[constant].properties = {{"values", "-1, 256"}};
    if (isQuantized)
      graph.tensors[constant].params.emplace();
    add({.type = "RESHAPE", .inputs = {{constant}}});
    EXPECT_EQ(Card(model, graph, graph.nodes.back()).rows().front().value,
              isQuantized ? "8x3" : "= -1, 256");
  }
}

TEST_F(Drawing, AnOpShowsARequantizeFirstAndAnEdgeWhatItsReaderSees) {
  using enum PortState;
  const Index first = add({.type = "FIRST", .inputs = {{addConstant()}}});
  add({.type = "CONCATENATION", .inputs = {{first}}});
  add({.type = "SHAPE", .inputs = {{first}}});
  const Propagation propagation{.ports = {{1, 0, false, Empty},
                                          {1, 0, true, Immutable},
                                          {2, 0, false, RequantizeOnOutput},
                                          {2, 0, true, Propagated}}};
  const StateMap states(propagation);
  EXPECT_EQ(states.ofNode(1), Immutable);
  EXPECT_EQ(states.ofNode(2), RequantizeOnOutput);
  EXPECT_EQ(states.ofNode(3), std::nullopt);
  EXPECT_EQ(states.ofEdge(graph, first, graph.nodes[1]), RequantizeOnOutput);
  EXPECT_EQ(states.ofEdge(graph, first, graph.nodes[2]), Immutable);
  EXPECT_EQ(Card(model, graph, graph.nodes[0], &states).rows().front().state, Empty);
}

TEST_F(Drawing, StubsNameAndLeadToTheOtherEnd) {
  const Index first = add({.type = "FIRST"});
  Index last = first;
  for (int count = 0; count < 200; ++count)
    last = add({.type = "RELU", .inputs = {{last}}});
  add({.type = "LAST", .inputs = {{last}, {first}}});

  const Scene drawn = scene();
  ASSERT_EQ(drawn.items.size(), 204U);
  EXPECT_EQ(drawn.items[202].stubLabel, "to LAST #202");
  EXPECT_EQ(drawn.items[203].stubLabel, "from FIRST #1");
  EXPECT_EQ(drawn.itemAt(drawn.items[203].rect.centre(), 1)->node, 0);
}

TEST_F(Drawing, APartMarksTheEdgesThatItCutsAndNamesTheirEndsWhole) {
  const Index first = add({.type = "UNIDIRECTIONAL_SEQUENCE_LSTM"});
  const Index middle = add({.type = "TANH", .inputs = {{first}}});
  add({.type = "SIN", .inputs = {{middle}}});
  add({.type = "COS", .inputs = {{middle}}});

  const Scene part = buildPart(model, graph, {false, true, false, false});
  ASSERT_EQ(part.items.size(), 3U);
  EXPECT_EQ(part.wires.size(), 2U);
  EXPECT_EQ(part.items.front().stubLabel, "from UNIDIRECTIONAL_SEQUENCE_LSTM #1");
  EXPECT_GT(part.items.front().rect.width(), textWidth(part.items.front().stubLabel, stubFont));
  EXPECT_EQ(part.items.back().stubLabel, "to 2 ops");
}

TEST_F(Drawing, RemovedNodesAreMarkedAtTheirNeighbour) {
  add({.type = "ADD"});
  graph.removed = {{.neighbour = 1}, {.neighbour = 1}, {.neighbour = 0}};
  EXPECT_THAT(svg(), HasSubstr(">−2<"));
}

TEST_F(Drawing, ModelTextStaysText) {
  add({.kind = NodeKind::Input, .type = "<b>&", .name = "]]>\uFFFF"});
  EXPECT_THAT(svg(),
              AllOf(HasSubstr("&lt;b&gt;&amp;"), HasSubstr("]]&gt;\uFFFD"), Not(HasSubstr("<b>"))));
}

TEST_F(Drawing, EveryGraphIsInThePictureEvenIfEmpty) {
  add({.type = "WHILE", .callees = {1}});
  model.graphs.push_back({.name = "body"});
  EXPECT_THAT(svg(), AllOf(HasSubstr(">graph 0<"), HasSubstr(">calls<"), HasSubstr(">body<")));
}

TEST(Elided, FitsAndKeepsCharactersWhole) {
  const std::string text = "größe/重み/größe/重み/größe/重み";
  EXPECT_EQ(elided(text, {}, 1000), text);
  for (int width = 12; width < 200; ++width) {
    const std::string shorter = elided(text, {}, width);
    EXPECT_LE(textWidth(shorter, {}), width + 1e-9);
    EXPECT_EQ(printable(shorter), shorter);
  }
}

TEST(BandIndex, FindsWhatAFullSearchFinds) {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<double>(random() % limit); };
  const auto randomRect = [&] {
    return Rect::around({below(1000), below(9000)}, {1 + below(300), 1 + below(2000)});
  };
  std::vector<Rect> rects(200);
  BandIndex index;
  for (Rect &rect : rects)
    index.add(rect = randomRect());
  for (int round = 0; round < 50; ++round) {
    const Rect area = randomRect();
    std::vector<int> expected;
    for (int at = 0; at < std::ssize(rects); ++at)
      if (rects[at].intersects(area))
        expected.push_back(at);
    std::vector<int> found = index.within(area);
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
  }
}

} // namespace
} // namespace quantlens::drawing
