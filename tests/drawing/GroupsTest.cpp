#include "tests/drawing/DrawingFixture.h"

#include "core/drawing/ErrorMap.h"
#include "core/drawing/FindingMarks.h"
#include "core/drawing/Trace.h"
#include "core/support/Error.h"
#include "tests/layout/Flaws.h"

#include <random>

namespace quantlens::drawing {
namespace {

using namespace snapshot;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Grouping : public Drawing {
protected:
  /// An input, ops of these names in a row, and an output.
  void addChain(const std::vector<std::string> &names) {
    Index last = add({.kind = NodeKind::Input, .type = "INPUT"});
    for (const std::string &name : names)
      last = add({.type = "ADD", .name = name, .inputs = {{last}}});
    add({.kind = NodeKind::Output, .type = "OUTPUT", .inputs = {{last}}});
  }

  /// Each group's title and size, with a dash for each group around it.
  std::vector<std::string> outline() const {
    std::vector<std::string> lines;
    for (const Group &group : findGroups(graph).all)
      lines.push_back(std::string(group.level, '-') + group.title + " " +
                      std::to_string(group.end - group.begin));
    return lines;
  }

  /// Names mostly stay in a scope for a while, but also jump about, and edges ignore them.
  void addRandomGraph(std::mt19937 &random, int count, int reach) {
    std::vector<Index> results{add({.kind = NodeKind::Input, .type = "INPUT"})};
    std::array<unsigned, 3> scope{};
    for (int op = 0; op < count; ++op) {
      for (size_t level = 0; level < scope.size(); ++level)
        if (random() % (27 >> level) == 0)
          scope[level] = random() % 5;
      Node node{.type = "ADD",
                .name = formatted("m/s{0}/b{1}_x{2}/op", scope[0], scope[1], scope[2])};
      if (random() % 9 == 0)
        node.name.resize(random() % node.name.size());
      for (unsigned left = random() % 8 == 0 ? 0 : 1 + random() % 2; left > 0; --left)
        node.inputs.push_back(
            {results.rbegin()[random() % std::min<size_t>(reach, results.size())]});
      if (random() % 4 == 0)
        node.inputs.push_back({add(
            {.kind = NodeKind::Dequantize, .castsConstant = true, .inputs = {{addConstant()}}})});
      results.push_back(add(node));
      if (random() % 4 == 0)
        results.push_back(add({.kind = NodeKind::Quantize, .inputs = {{results.back()}}}));
    }
  }

  void expectEveryNodeOnce(const Scene &drawn) const {
    std::vector<int> counts(graph.nodes.size());
    for (const Scene::Item &item : drawn.items)
      if (!item.isStub())
        for (const Index node : drawn.nodesOf(item)) {
          ++counts[node];
          EXPECT_EQ(&drawn.cardOf(node), &item);
        }
    for (size_t node = 0; node < counts.size(); ++node)
      if (!isDrawnInside(graph, graph.nodes[node]))
        EXPECT_EQ(counts[node], 1) << "node " << node;
  }

  /// A cycle would need an edge that leads upwards, or is missing.
  void expectEveryEdgeDownwards(const Scene &drawn) const {
    std::set<std::pair<int, int>> joined;
    for (const Scene::Wire &wire : drawn.wires)
      if (!drawn.items[wire.from].isStub())
        for (const Index node : drawn.nodesOf(drawn.items[wire.to]))
          joined.emplace(wire.from, drawn.itemOfNode[node]);
    for (const Tensor &tensor : graph.tensors)
      for (const Index reader : tensor.consumers) {
        if (tensor.producer == none ||
            drawn.itemOfNode[tensor.producer] == drawn.itemOfNode[reader])
          continue;
        EXPECT_TRUE(joined.contains({drawn.itemOfNode[tensor.producer], drawn.itemOfNode[reader]}));
        EXPECT_LT(drawn.itemOfNode[tensor.producer], drawn.itemOfNode[reader]);
      }
    for (const Scene::Wire &wire : drawn.wires)
      EXPECT_LT(drawn.items[wire.from].rect.bottom, drawn.items[wire.to].rect.top);
  }

  static void expectNoOverlaps(const Scene &drawn) {
    std::vector<Rect> cards;
    std::vector<layout::Route> routes;
    std::ranges::transform(drawn.items, std::back_inserter(cards), &Scene::Item::rect);
    std::ranges::transform(drawn.wires, std::back_inserter(routes), &Scene::Wire::route);
    const layout::Flaws flaws = layout::flawsOf(cards, routes);
    EXPECT_EQ(flaws.overlaps + flaws.piercings, 0);
    for (const Scene::Frame &frame : drawn.frames) {
      const Group &group = drawn.groups->all[frame.group];
      for (int at = 0; at < std::ssize(drawn.groups->order); ++at)
        ASSERT_EQ(frame.rect.intersects(drawn.cardOf(drawn.groups->order[at]).rect),
                  group.begin <= at && at < group.end);
    }
  }
};

TEST_F(Grouping, AVariableStandsWhereItsValuesAre) {
  Index last = add({.kind = NodeKind::Input, .type = "INPUT"});
  for (const std::string scope : {"first/", "second/"}) {
    const Index handle = add({.type = "VAR_HANDLE", .name = "states/" + scope});
    const Index old = add({.type = "READ_VARIABLE", .name = scope + "read", .inputs = {{handle}}});
    last = add({.type = "ADD", .name = scope + "add", .inputs = {{last}, {old}}});
    add({.type = "ASSIGN_VARIABLE", .inputs = {{handle}, {last}}});
    graph.nodes.back().outputs.clear();
  }
  EXPECT_THAT(outline(), ElementsAre("first 4", "second 4"));
}

TEST_F(Grouping, ScopesNestAndTheModelsOwnNameMakesNoGroup) {
  addChain({"net/stem/conv", "net/a/norm/mean", "net/a/norm/mul", "net/a/add", "net/b/only/x",
            "net/b/only/y", "net/head", "Identity"});
  EXPECT_THAT(outline(), ElementsAre("a 3", "-norm 2", "b 2"));
}

TEST_F(Grouping, FlatNamesAreCutAfterTheirOrdinals) {
  addChain({"conv2d_1", "conv2d_2", "Conv2d_5_depthwise/Relu", "Conv2d_5_pointwise/Relu",
            "conv3_block1_1_relu_1/Relu", "conv3_block1_out_1/Relu", "conv3_block2_add/Add",
            "block3d_expand", "block3d_project", "layers.0.fc", "layers.0.act"});
  EXPECT_THAT(outline(),
              ElementsAre("Conv2d_5 2", "conv3 3", "-conv3_block1 2", "block3d 2", "layers.0 2"));
}

TEST_F(Grouping, AFusedOpGoesByItsSecondNameOnlyIfTheFirstLeadsNowhere) {
  addChain({"re_lu/Relu;b_1_expand/conv", "b_1_project/conv;b_2_project/weights", "b_1_add/Add",
            "b_2_expand/conv;b_1_add/zeros", "b_2_project/conv", "head/conv;b_1_add/zeros"});
  EXPECT_THAT(outline(), ElementsAre("b_1 3", "b_2 2"));
}

TEST_F(Grouping, APyTorchNameIsAllScope) {
  addChain({"my.Net/torch.nn.modules.normalization.LayerNorm_0;",
            "my.Net/torch.nn.modules.normalization.LayerNorm_0;1", "my.Net;",
            "my.Net;;my.Net/torch.nn.Linear_fc;2", "my.Net/torch.nn.Linear_fc;",
            "my.Net/torch.nn.Linear_fc;1"});
  EXPECT_THAT(outline(), ElementsAre("LayerNorm_0 2", "Linear_fc 3"));
}

TEST_F(Grouping, UnnamedOpsJoinTheScopeOnBothSidesOfThem) {
  addChain({"a/x", "", "Identity", "a/y", "", "b/x", "b/y"});
  EXPECT_THAT(outline(), ElementsAre("a 4", "b 2"));
}

TEST_F(Grouping, AnInterruptedScopeIsSplitAndAScatteredGuessDropped) {
  addChain({"shared/x", "shared/y", "conv_1_left", "conv_1_right", "b/x", "b/y", "shared/x",
            "shared/y", "conv_1_left", "conv_1_right"});
  EXPECT_THAT(outline(), ElementsAre("shared (1) 2", "b 2", "shared (2) 2"));
  const Groups groups = findGroups(graph);
  EXPECT_NE(groups.all.front().path, groups.all.back().path);
}

TEST_F(Grouping, OddNamesMakeNoGroups) {
  addChain({"", "/", "//", ";", ";;", "_", "1_", "/;/", std::string(5000, '/')});
  EXPECT_THAT(outline(), IsEmpty());
}

TEST_F(Grouping, ACastStaysWithTheOpWhoseResultItCasts) {
  Index last = add({.kind = NodeKind::Input, .type = "INPUT"});
  for (const char *name : {"a/x", "a/y", "b/x", "b/y"}) {
    last = add({.kind = NodeKind::Quantize, .name = "b/cast", .inputs = {{last}}});
    last = add({.type = "ADD", .name = name, .inputs = {{last}}});
  }
  EXPECT_THAT(outline(), ElementsAre("a 4", "b 3"));
}

TEST_F(Grouping, AFoldedCardShowsTheWorstOfWhatItHolds) {
  addChain({"a/x", "a/y", "a/z", "b/x", "b/y"});
  graph.nodes[1].precision = graph.nodes[2].precision = Precision::Int8;
  graph.nodes[2].change = graph.nodes[3].change = Change::Retyped;
  graph.nodes[3].type = "SOFTMAX";
  const Folding folding{.folded = {"a"}};
  EXPECT_THAT(svg(folding),
              AllOf(HasSubstr(">3 ops<"), HasSubstr(">2 × int8<"), HasSubstr(">SOFTMAX<"),
                    HasSubstr(">1 × float32<"), HasSubstr(">T2<"), HasSubstr(">b<")));

  auto comparison = std::make_shared<Comparison>();
  for (const auto &[node, sqnrDb] : {std::pair(2U, 35.0), {3U, 12.5}, {4U, 41.0}})
    comparison->layers.emplace_back(LayerError{.node = node}).local.emplace().sqnrDb = sqnrDb;
  const ErrorMap errors(comparison);
  EXPECT_THAT(svg(folding, {.errors = &errors}),
              AllOf(HasSubstr(">worst 12.5 dB<"), Not(HasSubstr("35.0"))));

  const Scene drawn = buildScene(model, graph, folding);
  FindingMarks marks;
  marks.byNode = {{2, Severity::Warning}, {3, Severity::Error}, {4, Severity::Warning}};
  EXPECT_EQ(worstFindingOf(drawn, drawn.cardOf(1), marks), Severity::Error);
  EXPECT_EQ(worstFindingOf(drawn, drawn.cardOf(4), marks), std::nullopt);
  EXPECT_TRUE(Trace(drawn, {3}, Direction::Downstream).items[drawn.itemOfNode[1]]);
}

TEST_F(Grouping, AnyFoldingOfAnyGraphIsSound) {
  size_t foldCount = 0;
  size_t frameCount = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    graph = {};
    addRandomGraph(random, seed % 10 == 0 ? 500 : 70, std::array{2, 4, 30, 500}[seed % 4]);
    Folding folding;
    for (const Group &group : findGroups(graph).all)
      setFolded(folding, group, random() % 4 < seed % 3);
    const Scene drawn = buildScene(model, graph, folding);
    expectEveryNodeOnce(drawn);
    expectEveryEdgeDownwards(drawn);
    expectNoOverlaps(drawn);
    foldCount += drawn.folds.size();
    frameCount += drawn.frames.size();
  }
  EXPECT_GT(std::min(foldCount, frameCount), 100U);
}

} // namespace
} // namespace quantlens::drawing
