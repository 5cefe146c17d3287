#include "core/session/ImportText.h"
#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <algorithm>

namespace quantlens::session {
namespace {
namespace fs = std::filesystem;
using snapshot::Cause;
using snapshot::Causes;
using snapshot::Index;
using snapshot::Node;
using snapshot::PortState;
using snapshot::PropagationPort;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using enum Cause::Kind;

const fs::path detector = testing::sourcePath("resources/samples/digits_detector.tflite");
const fs::path digits = testing::sourcePath("resources/samples/digits.npz");
constexpr const char *regionRoute =
    "quant-wrap-regions,xla-hlo-propagate-quant,quant-unwrap-regions";

class Debugger : public ::testing::Test {
protected:
  explicit Debugger(const fs::path &model = detector, const fs::path &samples = digits)
      : session(model) {
    session.setSamples({samples});
  }

  std::string exported() {
    session.exportModel(folder / "out.tflite");
    return testing::contentsOf(folder / "out.tflite");
  }

  std::string ir() {
    std::string text;
    for (const IrLine &line : session.irListing())
      text += line.kind == IrLine::Kind::Removed ? "" : line.text + "\n";
    return text;
  }

  const snapshot::Graph &graph() { return session.state().snapshot->graphs.front(); }
  snapshot::NodeId idOf(std::string_view type) {
    return std::ranges::find(graph().nodes, type, &Node::type)->id;
  }

  Causes why(std::string_view tensor) {
    const auto &tensors = graph().tensors;
    return session.why(0, std::ranges::find(tensors, tensor, &snapshot::Tensor::name) -
                              tensors.begin());
  }

  std::vector<Cause::Kind> kindsOf(std::string_view tensor) {
    std::vector<Cause::Kind> kinds;
    std::ranges::transform(why(tensor), std::back_inserter(kinds), &Cause::kind);
    return kinds;
  }

  testing::ScratchFolder folder;
  Session session;
};

/// The oracle tests run these on real models too.
class AnyModel : public Debugger {
protected:
  AnyModel()
      : Debugger(pathFrom("QUANTLENS_MODEL", detector), pathFrom("QUANTLENS_SAMPLES", digits)) {}

  static fs::path pathFrom(const char *variable, const fs::path &otherwise) {
    const char *value = std::getenv(variable);
    return value ? value : otherwise;
  }

  static void expectEveryChainToEndAtASource(Session &explained, bool isInferred) {
    const auto model = explained.state().snapshot;
    for (Index index = 0; index < std::ssize(model->graphs[0].tensors); ++index) {
      if (!model->graphs[0].tensors[index].params)
        continue;
      const Causes causes = explained.why(0, index);
      SCOPED_TRACE(model->graphs[0].tensors[index].name);
      ASSERT_FALSE(causes.empty());
      EXPECT_THAT(causes, Each(Field(&Cause::isInferred, isInferred)));
      for (size_t at = 0; at < causes.size(); ++at)
        EXPECT_TRUE(causes[at].isSource() ||
                    (at + 1 < causes.size() && causes[at + 1].depth >= causes[at].depth));
    }
  }
};

TEST_F(AnyModel, SteppingToTheEndEqualsRunningAtOnce) {
  session.step();
  for (int stage = 0; stage < 3; ++stage) {
    const std::string before = ir();
    session.step();
    const std::string after = ir();
    const size_t count = session.state().steps[session.state().current].smallStepCount;
    if (count == 0) {
      EXPECT_TRUE(after == before);
      continue;
    }
    const std::string file = exported();
    session.seek(0);
    EXPECT_TRUE(ir() == before);
    session.seek(count - 1);
    session.stepInto();
    EXPECT_TRUE(ir() == after);
    EXPECT_TRUE(exported() == file);
    session.step();
  }
}

TEST_F(AnyModel, EveryScaleHasACauseRecordedOrInferred) {
  session.run();
  expectEveryChainToEndAtASource(session, false);
  exported();
  Session elsewhere(folder / "out.tflite");
  expectEveryChainToEndAtASource(elsewhere, true);
}

TEST_F(AnyModel, RegionsGiveTheSameTypesAsTheGraphDriver) {
  auto types = [&] {
    std::map<std::string, std::optional<quant::Params>> byName;
    for (const snapshot::Tensor &tensor : graph().tensors)
      if (tensor.params)
        byName[tensor.name] = tensor.params;
    return byName;
  };
  session.run();
  const auto expected = types();
  session.goTo(1);
  session.runPasses(regionRoute);
  session.runPasses("tfl-quantize,tfl-post-quantize{emit-quant-adaptor-ops}");
  session.runPasses("tfl-post-quantize-remove-qdq");
  EXPECT_TRUE(types() == expected);
  expectEveryChainToEndAtASource(session, false);
}

// D14: nothing changes behind the debugger's back.
TEST_F(Debugger, EverySmallStepIsAValidModelAndBackwardsRepeatsForwards) {
  session.setRecipe({.io = recipe::IoType::UInt8});
  session.step();
  std::map<std::pair<size_t, size_t>, std::string> seen;
  std::string last = ir();
  for (session.stepInto();; session.stepInto()) {
    const State state = session.state();
    if (!seen.try_emplace({state.current, state.inside->position}, ir()).second)
      break;
    const SmallStep &step = (*state.inside->steps)[state.inside->position - 1];
    EXPECT_NE(step.rule, "");
    EXPECT_FALSE(step.touched.empty()) << step.rule;
    EXPECT_EQ(std::exchange(last, ir()) == ir(), step.isWorklistItem) << step.rule;
    session.exportModel(folder / "place.mlir");
    EXPECT_NO_THROW(Session(folder / "place.mlir")) << step.rule;
  }
  EXPECT_GT(seen.size(), 80);
  for (auto place = seen.rbegin(); place != seen.rend(); ++place) {
    if (place->first.first != session.state().current)
      session.goTo(place->first.first);
    session.seek(place->first.second);
    EXPECT_TRUE(ir() == place->second);
  }
}

TEST_F(Debugger, PropagationShowsItsStatesAndWorklist) {
  session.step();
  session.step();
  const snapshot::NodeId join = idOf("CONCATENATION");
  session.seek(0);
  EXPECT_EQ(session.state().propagation, nullptr);
  const auto steps = session.state().inside->steps;
  const size_t first = std::ranges::find(*steps, true, &SmallStep::isWorklistItem) - steps->begin();

  session.seek(first);
  EXPECT_EQ(session.state().propagation->worklist.size(), 13);
  EXPECT_EQ(session.state().propagation->worklist.front(), join);
  EXPECT_THAT(session.state().propagation->ports,
              Contains(Field(&PropagationPort::state, PortState::Empty)));

  session.stepInto();
  EXPECT_EQ((*steps)[first].rule, "same scale");
  EXPECT_EQ(session.state().propagation->current, join);
  EXPECT_THAT(
      session.state().propagation->ports,
      Contains(AllOf(Field(&PropagationPort::node, join), Field(&PropagationPort::isFresh, true),
                     Field(&PropagationPort::state, PortState::Propagated))));
  session.step();
  EXPECT_THAT(session.state().propagation->worklist, ElementsAre());
  EXPECT_THAT(session.state().propagation->ports,
              Each(Field(&PropagationPort::type, HasSubstr("int"))));
}

TEST_F(Debugger, RunsUntilAnOpChanges) {
  const snapshot::NodeId add = idOf("ADD");
  std::vector<std::string> rules;
  while (session.runUntilChanged(add))
    rules.push_back((*session.state().inside->steps)[session.state().inside->position - 1].rule);
  EXPECT_THAT(rules, Contains("range to pair"));
  EXPECT_EQ(rules.back(), "absorb casts");
  EXPECT_EQ(session.state().current, 3);
  EXPECT_EQ(std::ranges::find(graph().nodes, add, &Node::id)->change, snapshot::Change::Retyped);
  EXPECT_EQ(session.state().snapshot->totals.retyped, 1);
}

TEST_F(Debugger, SaysWhichPatternsDeclinedAnOp) {
  session.step();
  session.step();
  session.runPasses("tfl-quantize{ops-blocklist=mul}");
  EXPECT_THAT(session.whyUnchanged(idOf("MUL")),
              ElementsAre(AllOf(Field(&snapshot::Property::name, "tfl-quantize: absorb casts"),
                                Field(&snapshot::Property::value, "it is on a blocklist"))));
}

TEST_F(Debugger, ChainsOfCausesEndAtEachKindOfSource) {
  EXPECT_THAT(why("image"), ElementsAre());
  session.setRecipe({.io = recipe::IoType::UInt8});
  session.run();
  EXPECT_THAT(kindsOf("scores/logistic"), ElementsAre(FixedOutput));
  EXPECT_THAT(kindsOf("stem/weights"), ElementsAre(Constant));
  EXPECT_THAT(kindsOf("image"), ElementsAre(Signedness, CalibratedRange));
  EXPECT_THAT(kindsOf("head/bias"), ElementsAre(Bias, SameScale, CalibratedRange, Constant));
  EXPECT_THAT(why("to_pixels/mul"), Each(Field(&Cause::node, idOf("CONCATENATION"))));

  session.goTo(0);
  session.runPasses("tfl-prepare-quantize{input-ranges=0|1 quantize-signed}");
  EXPECT_THAT(kindsOf("stem/bias"), ElementsAre(Bias, UserChoice, Constant));
  session.exportModel(folder / "trained.mlir");
  Session trained(folder / "trained.mlir");
  trained.runPasses("tfl-prepare-quantize{quantize-signed}");
  EXPECT_THAT(trained.why(0, 0), ElementsAre(Field(&Cause::kind, TrainedRange)));
}

TEST_F(Debugger, ATrainedWeightLinksToTheOpThatReadsIt) {
  Session trained(folder.write("trained.mlir", R"(
    !f = tensor<2x2xf32>
    !q = tensor<2x2x!quant.uniform<i8<-127:127>:f32:0, {1.0, 2.0}>>
    func.func @main(%x: !f) -> !f {
      %w = arith.constant dense<1.0> : !f
      %q = "tfl.quantize"(%w) <{qtype = !q}> : (!f) -> !q
      %d = "tfl.dequantize"(%q) : (!q) -> !f
      %y = "tfl.fully_connected"(%x, %d) : (!f, !f) -> !f
      return %y : !f
    })"));
  trained.runPasses("tfl-prepare-quantize{quantize-signed}");
  trained.runPasses("tfl-quantize");
  const auto model = trained.state().snapshot;
  const Node &dense = *std::ranges::find(model->graphs[0].nodes, "FULLY_CONNECTED", &Node::type);
  EXPECT_THAT(
      trained.why(0, dense.inputs[1].tensor),
      ElementsAre(
          AllOf(Field(&Cause::node, dense.id),
                Field(&Cause::text, HasSubstr("the range -254 to 254 (in the widest channel)")))));
}

TEST(ImportText, ReadsNamesAndShapesAsPeopleTypeThem) {
  using Shape = std::vector<int64_t>;
  EXPECT_THAT(parseNames(" a:0, b ,"), ElementsAre("a:0", "b"));
  for (const char *text :
       {"1x49x10,?x3", "1 X 49 X 10, -1x3", "1,49,10:-1,3", "[1, 49, 10]:(None, 3)"})
    EXPECT_THAT(parseShapes(text), ElementsAre(Shape{1, 49, 10}, Shape{-1, 3})) << text;
  EXPECT_THAT(parseShapes("scalar,4"), ElementsAre(Shape{}, Shape{4}));
  EXPECT_THAT([] { parseShapes("1x2.5"); }, testing::failsWith("'2.5' is not a size"));
}

} // namespace
} // namespace quantlens::session
