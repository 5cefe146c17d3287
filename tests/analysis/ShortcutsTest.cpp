#include "core/analysis/compare/Shortcuts.h"
#include "core/analysis/compare/Measure.h"
#include "tests/analysis/Networks.h"
#include "tests/testing/Testing.h"

namespace quantlens::analysis {
namespace {
using exec::ResultMemory;
using exec::Tensor;
using snapshot::Detail;

constexpr int64_t width = 8;
constexpr size_t plenty = size_t{1} << 24;

/// A chain of dense layers, some with a branch from an earlier one added.
struct Design {
  struct Layer {
    Tensor weights;
    const char *activation = "NONE";
    std::optional<size_t> branch;
  };

  Design(std::mt19937 &random, size_t depth, bool hasBranches) {
    for (size_t index = 0; index < depth; ++index) {
      layers.push_back({exec::randomFloats(random, {width, width})});
      if (hasBranches && random() % 3 == 0)
        layers.back().branch = random() % (index + 1);
    }
  }

  void edit(std::mt19937 &random) {
    Layer &layer = layers[random() % layers.size()];
    if (random() % 2)
      layer.weights = exec::randomFloats(random, {width, width});
    else
      layer.activation = random() % 2 ? "RELU6" : "NONE";
  }

  PlainModel model(const std::string &prefix) const {
    RowModel built;
    std::vector<TensorId> results{built.row(width)};
    for (const Layer &layer : layers) {
      TensorId result = built.dense(results.back(), layer.weights, layer.activation);
      if (layer.branch)
        result = built.apply("ADD", {result, results[*layer.branch]});
      results.push_back(result);
    }
    return built.plain(prefix);
  }

  std::vector<Layer> layers;
};

/// The output's SQNR, then each layer's.
std::vector<double> figuresOf(const Design &reference, const Design &edited, Detail detail,
                              size_t samples, ResultMemory *memory) {
  Feed feed{
      {samples::Source{.randomCount = samples}, {{{"x"}, ElementType::Float32, {{1, width}}}}},
      {{"x"}},
      memory};
  const snapshot::Comparison comparison =
      measure(reference.model("a"), edited.model("b"), std::move(feed), detail, {}, 1);
  std::vector<double> figures{comparison.outputSqnrDb.value()};
  for (const snapshot::LayerError &layer : comparison.layers)
    figures.push_back(layer.accumulated.sqnrDb);
  return figures;
}

TEST(Shortcuts, ChangeNoFigureWhateverIsEditedAndHoweverSmallTheBudget) {
  std::mt19937 random(3);
  for (const size_t budget : {plenty, size_t{40'000}, size_t{600}}) {
    ResultMemory memory(budget);
    const Design reference(random, 24, /*hasBranches=*/true);
    Design edited = reference;
    for (int round = 0; round < 20; ++round) {
      edited.edit(random);
      const Detail detail = round % 4 == 0 ? Detail::Layers : Detail::Outputs;
      const size_t samples = 4 + random() % 4;
      EXPECT_EQ(figuresOf(reference, edited, detail, samples, &memory),
                figuresOf(reference, edited, detail, samples, nullptr));
      EXPECT_LE(memory.used(), budget);
    }
    EXPECT_EQ(memory.used() > 0, budget > 600);
  }
}

/// How many steps of the edited network give a value for the sample.
size_t stepsTaken(const Design &reference, const Design &edited, const Tensor &sample,
                  ResultMemory &memory) {
  Pair pair(reference.model("a"), edited.model("b"), Detail::Outputs, {});
  pair.layers.clear();
  const PairShortcuts shortcuts = shortcutsFor(pair, &memory, 1);
  Route route(pair.quantized, shortcuts.quantized);
  exec::Interpreter interpreter(pair.quantized.plan());
  interpreter.assign(pair.quantized.inputs().front().tensor, sample);
  route.start(exec::fingerprintOf(sample));
  size_t taken = 0;
  for (size_t step = 0; step < pair.quantized.stepCount(); ++step) {
    route.take(step, interpreter);
    taken += interpreter.valueOf(pair.quantized.op(step).outputs.front()) ? 1 : 0;
  }
  return taken;
}

TEST(Shortcuts, RunOnlyWhatLiesDownstreamOfAnEdit) {
  std::mt19937 random(4);
  ResultMemory memory(plenty);
  const Design reference(random, 64, /*hasBranches=*/false);
  const Tensor sample = exec::randomFloats(random, {1, width});
  EXPECT_EQ(stepsTaken(reference, reference, sample, memory), 64);

  Design edited = reference;
  edited.layers[54].activation = "RELU";
  EXPECT_THAT(stepsTaken(reference, edited, sample, memory),
              ::testing::AllOf(::testing::Gt(10), ::testing::Le(10 + 4)));
  EXPECT_EQ(stepsTaken(reference, reference, sample, memory), 1);
  EXPECT_EQ(stepsTaken(reference, edited, exec::randomFloats(random, {1, width}), memory), 64);
}

TEST(ResultMemory, ForgetsWhatWasUsedLeastRecently) {
  const Tensor tensor = Tensor::zeros(ElementType::Int8, {100});
  const auto key = [](uint64_t number) { return ResultMemory::Key{{number, 0}, {}}; };
  ResultMemory memory(2 * ResultMemory::costOf(100));
  memory.keep(key(1), tensor);
  memory.keep(key(2), tensor);
  EXPECT_TRUE(memory.recall(key(1)));
  memory.keep(key(3), tensor);
  EXPECT_TRUE(memory.recall(key(1)));
  EXPECT_FALSE(memory.recall(key(2)));
  EXPECT_EQ(memory.used(), memory.budget());
}

} // namespace
} // namespace quantlens::analysis
