#include "core/snapshot/Differences.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

namespace quantlens::snapshot {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr unsigned seedCount = 60;

/// An op of a made-up network. Its id is the same in every version, which only the test knows.
struct Layer {
  NodeId id = 0;
  std::string type;
  std::vector<NodeId> sources;
  /// The seed of its weights; 0 if it has none.
  unsigned weights = 0;
  int64_t width = 8;
  double scale = 0.1;
  std::string stride = "1";
  NodeId origin = 0;
};
using Layers = std::vector<Layer>;

enum class Names : uint8_t { Unique, Empty, Repeated, Counted };
constexpr std::array allNames = {Names::Unique, Names::Empty, Names::Repeated, Names::Counted};
/// Those of the input, and of what the builder adds.
constexpr NodeId inputId = 1;
constexpr NodeId firstAddedId = 1'000'000;

class Builder {
public:
  Builder(Names names, bool isInt8) : names_(names), isInt8_(isInt8) {}

  std::shared_ptr<const Side> build(const Layers &layers) {
    results_[inputId] = add({.id = inputId, .kind = NodeKind::Input, .type = "INPUT"}, {}, false);
    if (isInt8_)
      results_[inputId] = addCast(NodeKind::Quantize, results_[inputId], inputId);
    for (const Layer &layer : layers)
      addLayer(layer);
    for (const auto [id, result] : results_) {
      if (!graph_.tensors[result].consumers.empty())
        continue;
      const Index given = isInt8_ ? addCast(NodeKind::Dequantize, result, id) : result;
      graph_.tensors[given].consumers.push_back(static_cast<Index>(graph_.nodes.size()));
      graph_.nodes.push_back({.id = 2 * firstAddedId + id,
                              .kind = NodeKind::Output,
                              .type = "OUTPUT",
                              .inputs = {{given}}});
    }
    return std::make_shared<Side>(std::make_shared<Snapshot>(std::vector{std::move(graph_)}),
                                  std::vector{std::move(sketches_)});
  }

private:
  Index addTensor(int64_t width, std::optional<double> scale) {
    Tensor &tensor = graph_.tensors.emplace_back(Tensor{.shape = std::vector<int64_t>{1, width}});
    if (scale) {
      tensor.type = ElementType::Int8;
      tensor.precision = Precision::Int8;
      tensor.params = {.scales = {*scale}, .zeroPoints = {0}};
    }
    return static_cast<Index>(graph_.tensors.size() - 1);
  }

  Index add(Node node, const Layer &like, bool isInt8) {
    const auto index = static_cast<Index>(graph_.nodes.size());
    for (const Port &input : node.inputs)
      graph_.tensors[input.tensor].consumers.push_back(index);
    node.outputs = {addTensor(like.width, isInt8 ? std::optional(like.scale) : std::nullopt)};
    graph_.tensors.back().producer = index;
    return graph_.nodes.emplace_back(std::move(node)).outputs.front();
  }

  Index addCast(NodeKind kind, Index source, NodeId beside) {
    const bool quantizes = kind == NodeKind::Quantize;
    return add({.id = firstAddedId + beside,
                .origin = beside,
                .kind = kind,
                .type = quantizes ? "QUANTIZE" : "DEQUANTIZE",
                .inputs = {{source}}},
               {.width = graph_.tensors[source].shape->back()}, quantizes);
  }

  Index addWeights(unsigned seed) {
    constexpr float step = 1.0F / 127;
    const Index index = addTensor(16, isInt8_ ? std::optional(step) : std::nullopt);
    graph_.tensors[index].constant = index;
    Sketch &sketch = sketches_[index] = {uint64_t{2 * seed + isInt8_} << 32, 16};
    std::minstd_rand dice(seed * 7919);
    while (sketch.samples.size() < sketch.count) {
      const float value = std::uniform_real_distribution<float>(-1, 1)(dice);
      sketch.samples.push_back(isInt8_ ? std::round(value / step) * step : value);
    }
    return index;
  }

  void addLayer(const Layer &layer) {
    Node node{.id = layer.id,
              .origin = layer.origin,
              .type = layer.type,
              .options = {{"stride", layer.stride}}};
    if (names_ == Names::Repeated)
      node.name = "layer";
    else if (names_ != Names::Empty)
      node.name =
          layer.type + std::to_string(names_ == Names::Unique ? layer.id : counts_[layer.type]++);
    for (const NodeId source : layer.sources)
      node.inputs.push_back({results_.at(source)});
    if (layer.weights != 0)
      node.inputs.push_back({addWeights(layer.weights), "weights"});
    results_[layer.id] = add(std::move(node), layer, isInt8_);
  }

  Names names_;
  bool isInt8_;
  Graph graph_;
  std::unordered_map<Index, Sketch> sketches_;
  std::map<NodeId, Index> results_;
  std::map<std::string, NodeId> counts_;
};

std::shared_ptr<const Side> sideOf(const Layers &layers, Names names = Names::Unique,
                                   bool isInt8 = false) {
  return Builder(names, isInt8).build(layers);
}

/// Blocks of one to three branches, each of convolutions and activations, and a join.
Layers networkOf(unsigned seed, size_t size = 60) {
  std::mt19937 dice(seed);
  Layers layers;
  const auto add = [&](const char *type, std::vector<NodeId> sources, bool hasWeights = false) {
    const auto id = static_cast<NodeId>(layers.size() + 2);
    layers.push_back({id, type, std::move(sources), hasWeights ? id : 0});
    return id;
  };
  for (NodeId last = inputId; layers.size() < size;) {
    std::vector<NodeId> ends(1 + dice() % 3, last);
    for (NodeId &end : ends) {
      for (unsigned count = 1 + dice() % 2; count > 0; --count) {
        end = add("CONV_2D", {end}, true);
        if (dice() % 2 == 0)
          end = add(dice() % 4 == 0 ? "TANH" : "RELU", {end});
      }
    }
    last = ends.size() == 1 ? add("ADD", {last, ends.front()}) : add("CONCATENATION", ends);
  }
  return layers;
}

/// The same network in another valid order.
Layers shuffled(Layers layers, unsigned seed) {
  std::mt19937 dice(seed);
  for (size_t count = 0; count < 20 * layers.size(); ++count)
    if (const size_t at = dice() % (layers.size() - 1);
        std::ranges::count(layers[at + 1].sources, layers[at].id) == 0)
      std::swap(layers[at], layers[at + 1]);
  return layers;
}

/// Puts a few new layers on edges, and returns their ids.
std::set<NodeId> insertLayers(Layers &layers, unsigned seed, NodeId firstId) {
  std::mt19937 dice(seed);
  std::set<NodeId> ids;
  for (NodeId id = firstId; id < firstId + 3; ++id) {
    const auto reader = layers.begin() + static_cast<int>(dice() % layers.size());
    const NodeId source = std::exchange(reader->sources.back(), id);
    layers.insert(reader, dice() % 2 == 0 ? Layer{id, "CONV_2D", {source}, id}
                                          : Layer{id, "OP_" + std::to_string(id), {source}});
    ids.insert(id);
  }
  return ids;
}

std::set<NodeId> idsWith(const Differences &differences, Aspect aspect) {
  std::set<NodeId> ids;
  for (const Difference &difference : differences.all())
    if (difference.aspects[static_cast<size_t>(aspect)])
      ids.insert(difference.shown().node->id);
  return ids;
}

std::vector<NodeId> mispaired(const Differences &differences) {
  std::vector<NodeId> ids;
  for (const auto [ours, theirs] : differences.left().counterparts)
    if (ours != theirs)
      ids.push_back(ours);
  return ids;
}

std::vector<std::string> linesOf(const Differences &differences) {
  std::vector<std::string> lines;
  for (const Difference &difference : differences.all())
    for (const Contrast &contrast : difference.contrasts)
      lines.push_back(std::to_string(difference.shown().node->id) + " " +
                      std::string(nameOf(contrast.aspect)) + " " + contrast.subject + ": " +
                      contrast.left + " | " + contrast.right);
  return lines;
}

void forEachCase(const std::function<void(unsigned, Names)> &check) {
  for (unsigned seed = 1; seed <= seedCount && !::testing::Test::HasFailure(); ++seed) {
    for (const Names names : allNames) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", names " << int(names));
      check(seed, names);
    }
  }
}

TEST(Differences, AModelInAnotherOrderIsTheSame) {
  forEachCase([](unsigned seed, Names names) {
    const Layers layers = networkOf(seed);
    const Differences found(sideOf(layers, names), sideOf(shuffled(layers, seed), names), false);
    EXPECT_THAT(linesOf(found), IsEmpty());
    EXPECT_THAT(mispaired(found), IsEmpty());
    EXPECT_EQ(found.equalCount(), layers.size() + 2);
  });
}

TEST(Differences, StructureAloneSufficesWithoutWeightsOrNames) {
  for (unsigned seed = 1; seed <= seedCount; ++seed) {
    Layers layers = networkOf(seed);
    for (Layer &layer : layers)
      layer.weights = 0;
    const Differences found(sideOf(layers, Names::Empty),
                            sideOf(shuffled(layers, seed), Names::Empty), false);
    ASSERT_THAT(linesOf(found), IsEmpty()) << "seed " << seed;
  }
}

TEST(Differences, OnlyTheLayersThatWereAddedOrRemovedAreListed) {
  forEachCase([](unsigned seed, Names names) {
    Layers before = networkOf(seed);
    Layers after = before;
    const std::set<NodeId> removed = insertLayers(before, seed, 1000);
    const std::set<NodeId> added = insertLayers(after, seed + 100, 2000);
    const Differences found(sideOf(before, names), sideOf(after, names), false);
    // A layer in the very place of one of its kind is taken for that, with other weights.
    std::set<NodeId> listed;
    for (const Difference &difference : found.all())
      for (const Node *node : {difference.left.node, difference.right.node})
        if (node)
          listed.insert(node->id);
    std::set<NodeId> expected = removed;
    expected.insert(added.begin(), added.end());
    EXPECT_EQ(listed, expected) << ::testing::PrintToString(linesOf(found));
  });
}

TEST(Differences, QuantizingChangesTypesAndAddsCastsButKeepsTheWeights) {
  forEachCase([](unsigned seed, Names names) {
    const Layers layers = networkOf(seed);
    Layers grown = shuffled(layers, seed);
    std::set<NodeId> added = insertLayers(grown, seed, 2000);
    added.insert({firstAddedId + inputId, firstAddedId + layers.back().id});
    const Differences found(sideOf(layers, names), sideOf(grown, names, true), false);
    EXPECT_THAT(mispaired(found), IsEmpty());
    EXPECT_EQ(idsWith(found, Aspect::OnlyRight), added);
    EXPECT_EQ(found.countOf(Aspect::Type), layers.size());
    EXPECT_EQ(found.all().size(), layers.size() + added.size());
    EXPECT_THAT(idsWith(found, Aspect::Weights), IsEmpty());
  });
}

TEST(Differences, ARetrainedOrWiderModelKeepsItsPartners) {
  forEachCase([](unsigned seed, Names names) {
    const Layers layers = networkOf(seed);
    Layers retrained = layers;
    std::set<NodeId> withWeights;
    for (Layer &layer : retrained) {
      layer.width += seed % 2;
      if (layer.weights != 0) {
        layer.weights += 5000;
        withWeights.insert(layer.id);
      }
    }
    const Differences found(sideOf(layers, names), sideOf(retrained, names), false);
    EXPECT_THAT(mispaired(found), IsEmpty());
    EXPECT_EQ(idsWith(found, Aspect::Weights), withWeights);
  });
}

TEST(Differences, EvenUnrelatedModelsArePairedOneToOneAndFullyAccountedFor) {
  forEachCase([](unsigned seed, Names names) {
    const Differences found(sideOf(networkOf(seed), names),
                            sideOf(networkOf(seed + 100, 40), names, seed % 2 == 0), false);
    for (const auto [ours, theirs] : found.left().counterparts)
      EXPECT_EQ(found.right().counterpartOf(theirs), ours);
    const size_t listed = found.all().size() + found.equalCount();
    EXPECT_EQ(listed - found.countOf(Aspect::OnlyRight),
              found.left().side->snapshot->graphs.front().nodes.size());
    EXPECT_EQ(listed - found.countOf(Aspect::OnlyLeft),
              found.right().side->snapshot->graphs.front().nodes.size());
  });
}

TEST(Differences, NamesTellWhichOfSeveralAlikeIsNew) {
  const Layers before = {{2, "RELU", {1}}, {3, "RELU", {2}}};
  const Layers after = {{2, "RELU", {1}}, {4, "RELU", {2}}, {3, "RELU", {4}}};
  EXPECT_THAT(linesOf({sideOf(before), sideOf(after), false}),
              ElementsAre("4 only_in_b :  | 1x8 float32"));
}

TEST(Differences, StepsArePairedByIdsAndDerivation) {
  const Layers before = {{2, "Conv2D", {1}}, {3, "Relu", {2}}, {4, "Tanh", {3}}};
  const Layers after = {{.id = 9, .type = "CONV_2D", .sources = {1}, .origin = 2},
                        {4, "TANH", {9}}};
  const Differences found(sideOf(before, Names::Empty), sideOf(after, Names::Empty), true);
  EXPECT_THAT(linesOf(found),
              ElementsAre("9 type op: Conv2D | CONV_2D", "3 only_in_a : 1x8 float32 | ",
                          "4 type op: Tanh | TANH"));
  const Differences back(found.right().side, found.left().side, true);
  EXPECT_EQ(back.left().counterpartOf(9), 2U);
}

TEST(Differences, EachIsToldValueAgainstValue) {
  const Layers before = {{2, "CONV_2D", {1}, 2}, {3, "RELU", {2}},   {4, "TANH", {3}},
                         {5, "SUB", {4, 2}},     {6, "ADD", {5, 4}}, {7, "EXP", {6}}};
  Layers after = before;
  after[0].stride = "2";
  after[1].scale = 0.100001;
  after[2].width = 9;
  after[3].sources = {4, 3};
  after[4].sources = {4, 5};
  EXPECT_THAT(
      linesOf({sideOf(before, Names::Empty, true), sideOf(after, Names::Empty, true), false}),
      ElementsAre("2 options stride: 1 | 2",
                  "3 scale result: scale 0.1, zero point 0 | scale 0.100001, zero point 0",
                  "4 shape result: 1x8 | 1x9", "5 inputs operand 1: CONV_2D #2 | RELU #3"));
}

TEST(Differences, AChangeThatNoSampleShowsIsToldByTheChecksum) {
  const auto before = sideOf({{2, "CONV_2D", {1}, 2}});
  auto after = std::make_shared<Side>(*before);
  after->sketches.front().begin()->second.digest = uint64_t{0xabc} << 32;
  EXPECT_THAT(linesOf({before, after, false}),
              ElementsAre("2 weights weights: checksum 00000004 | checksum 00000abc"));
}

TEST(Differences, FiftyThousandNamelessOpsArePairedWhetherDeepOrWide) {
  const Layers deep = networkOf(1, 50'000);
  Layers grown = deep;
  const std::set<NodeId> added = insertLayers(grown, 1, 100'000);
  const Differences found(sideOf(deep, Names::Empty), sideOf(grown, Names::Empty, true), false);
  EXPECT_THAT(mispaired(found), IsEmpty());
  EXPECT_EQ(found.countOf(Aspect::OnlyRight), added.size() + 2);

  Layers wide;
  for (NodeId id = 2; id < 25'000; ++id)
    wide.push_back({id, "RELU", {inputId}});
  const auto side = sideOf(wide, Names::Repeated);
  EXPECT_THAT(Differences(side, side, false).all(), IsEmpty());
}

TEST(Differences, ACancelEndsTheSearch) {
  const auto side = sideOf(networkOf(1));
  const std::stop_source stop;
  const Job job(stop.get_token(), [&](auto...) { stop.request_stop(); });
  EXPECT_THROW(Differences(side, side, false, job), Cancelled);
}

} // namespace
} // namespace quantlens::snapshot
