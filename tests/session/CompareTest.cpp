#include "core/report/Wording.h"
#include "core/session/Session.h"
#include "tests/testing/Testing.h"

#include <llvm/Support/JSON.h>

namespace quantlens::session {
namespace {
using namespace ::testing;
using snapshot::Comparison;
using snapshot::Detail;
using testing::failsWith;

const auto detector = testing::sourcePath("resources/samples/digits_detector.tflite");
const auto classifier = testing::sourcePath("resources/samples/digits_cnn.tflite");
const auto digits = testing::sourcePath("resources/samples/digits.npz");

class Comparing : public Test {
protected:
  explicit Comparing(const std::filesystem::path &model = detector) : session(model) {
    session.setSamples({digits});
    session.run();
  }

  std::string written(const Comparison &comparison, const char *name) {
    report::writeReport({comparison, "<m>.tflite"}, folder / name);
    return testing::contentsOf(folder / name);
  }

  testing::ScratchFolder folder;
  Session session;
};

class ComparingAClassifier : public Comparing {
protected:
  ComparingAClassifier() : Comparing(classifier) {}
};

TEST_F(Comparing, TheScoreSliceOfTheDamagedSampleStandsOut) {
  const auto comparison = session.compare(Detail::Layers);
  const snapshot::LayerError &worst = *report::worstFirst(*comparison).front();
  EXPECT_EQ(worst.op, "CONCATENATION");
  EXPECT_THAT(report::causeOf(worst), StartsWith("slice 'scores"));
  ASSERT_THAT(worst.slices, SizeIs(2));
  EXPECT_GT(std::abs(worst.slices[0].local.sqnrDb - worst.slices[1].local.sqnrDb), 25);
  EXPECT_GT(comparison->outputSqnrDb, 30) << "the whole output hides it";
  EXPECT_GT(comparison->referenceAccuracy, 0.9);
  EXPECT_LT(comparison->quantizedAccuracy, 0.5);
}

TEST_F(Comparing, EachLayerIsANodeOfItsStep) {
  for (size_t step = 0; step < session.state().steps.size(); ++step) {
    session.goTo(step);
    const auto comparison = session.compare(Detail::Layers);
    EXPECT_THAT(comparison->leftOut, IsEmpty());
    EXPECT_GE(comparison->layers.size(), 13U);
    const auto &nodes = session.state().snapshot->graphs.front().nodes;
    for (const snapshot::LayerError &layer : comparison->layers) {
      const auto node = std::ranges::find(nodes, layer.node, &snapshot::Node::id);
      ASSERT_NE(node, nodes.end()) << layer.name;
      EXPECT_EQ(node->type, layer.op);
    }
  }
}

TEST_F(ComparingAClassifier, TheErrorAppearsWithTheStepThatRounds) {
  session.measureSteps();
  const std::vector<Step> steps = session.state().steps;
  EXPECT_EQ(steps.front().outputSqnrDb, snapshot::highestSqnrDb);
  EXPECT_GT(steps[1].outputSqnrDb, 100);
  EXPECT_THAT(steps.back().outputSqnrDb, Optional(AllOf(Gt(20), Lt(70))));
  EXPECT_NEAR(*steps[2].outputSqnrDb, *steps.back().outputSqnrDb, 3);
  EXPECT_FALSE(session.state().comparison);

  const auto comparison = session.compare(Detail::Layers);
  EXPECT_EQ(comparison->outputSqnrDb, steps.back().outputSqnrDb);
  EXPECT_THAT(comparison->outputs.at(0).top1Agreement, Optional(Gt(0.95)));
  EXPECT_EQ(session.state().comparison, comparison);
  EXPECT_EQ(session.compare(Detail::Outputs), comparison);

  session.setSamples({.randomCount = 4});
  EXPECT_FALSE(session.state().steps.front().outputSqnrDb);
  EXPECT_TRUE(session.compare(Detail::Layers)->isFromRandomInputs);
}

TEST_F(ComparingAClassifier, AnExportedFileComparesAsItsStepDid) {
  session.exportModel(folder / "int8.tflite");
  Session opened(folder / "int8.tflite");
  EXPECT_THAT([&] { opened.compare(Detail::Layers); }, failsWith("needs samples"));
  opened.setSamples({digits});
  EXPECT_TRUE(opened.compare(Detail::Layers)->isAgainstTwin);

  opened.setReference(classifier);
  EXPECT_FALSE(opened.state().comparison);
  EXPECT_THAT([&] { opened.setReference(folder / "absent.tflite"); }, failsWith("absent.tflite"));
  EXPECT_EQ(opened.state().reference, classifier);
  const auto comparison = opened.compare(Detail::Layers);
  EXPECT_FALSE(comparison->isAgainstTwin);
  EXPECT_EQ(comparison->outputSqnrDb, session.compare(Detail::Outputs)->outputSqnrDb);
}

TEST_F(Comparing, SaysWhenTheReferenceHasOtherWeights) {
  Comparison comparison = *session.compare(Detail::Layers);
  EXPECT_THAT(report::caveatsOf({comparison}), IsEmpty());
  for (snapshot::LayerError &layer : comparison.layers)
    for (snapshot::WeightError &weights : layer.weights)
      weights.figures.sqnrDb = -3;
  EXPECT_THAT(report::caveatsOf({comparison}), ElementsAre(HasSubstr("different training runs")));
}

TEST_F(Comparing, ReportsKeepAModelsTextAsText) {
  Comparison comparison = *session.compare(Detail::Layers);
  comparison.isFromRandomInputs = true;
  const std::string name = R"(=1+"<script>{0})";
  for (snapshot::LayerError &layer : comparison.layers) {
    layer.name = name;
    for (snapshot::SliceError &slice : layer.slices)
      slice.name = name;
  }
  comparison.outputs[0].name = name;
  comparison.outputs[0].accumulated.rmse = std::numeric_limits<double>::infinity();
  comparison.leftOut.push_back({0, name, name, name});

  EXPECT_THAT(written(comparison, "a.html"),
              AllOf(Not(HasSubstr("<script")), Not(HasSubstr("<m>")), Not(HasSubstr("http")),
                    HasSubstr("&lt;script&gt;{0}"), HasSubstr("random inputs")));
  EXPECT_THAT(written(comparison, "a.CSV"),
              AllOf(HasSubstr(R"(layer,"'=1+""<script>{0}",)"), HasSubstr(",random\r\n")));
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(written(comparison, "a.json"));
  ASSERT_TRUE(static_cast<bool>(json));
  EXPECT_EQ(json->getAsObject()->getArray("outputs")->front().getAsObject()->getString("name"),
            name);
  EXPECT_THAT([&] { written(comparison, "a.txt"); }, failsWith("a.txt: the name must end in"));
}

} // namespace
} // namespace quantlens::session
