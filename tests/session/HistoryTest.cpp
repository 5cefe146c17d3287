#include "core/session/History.h"

#include "core/formats/ModelFile.h"
#include "core/ir/Constants.h"
#include "core/ir/Dialects.h"
#include "core/session/Stages.h"
#include "tests/testing/Testing.h"

#include <set>

namespace quantlens::session {
namespace {

/// For each distinct weight, the places in memory that hold it.
using Copies = std::map<std::string, std::set<const void *>>;

void addWeights(mlir::ModuleOp module, Copies &copies) {
  module.walk([&](mlir::Operation *op) {
    for (const mlir::Value result : op->getResults())
      if (isa_and_present<mlir::DenseResourceElementsAttr>(ir::constantAttrOf(result))) {
        const Bytes data = *ir::constantBytesOf(result);
        copies[{data.span().begin(), data.span().end()}].insert(data.data());
      }
  });
}

TEST(History, FiftyStepsHoldEachDistinctWeightOnce) {
  const auto context = ir::makeContext();
  const samples::Source digits{testing::sourcePath("resources/samples/digits.npz")};
  History history(
      formats::readModel(testing::sourcePath("resources/samples/digits_cnn.tflite"), context.get()),
      {});
  Copies copies;
  addWeights(history.module(), copies);
  const size_t floatCount = copies.size();

  // Each round quantizes anew, and keeps the round before for an undo.
  const recipe::Recipe recipe;
  for (int steps = 0; steps < 50;) {
    history.beginAction("Quantize", recipe);
    history.goTo(0);
    for (const Stage &stage : stagesFor(recipe, false)) {
      addWeights(*history.append(stage.pipeline, digits, {}).end.module, copies);
      ++steps;
    }
    history.endAction(recipe);
  }

  ASSERT_GT(floatCount, 0U);
  EXPECT_GT(copies.size(), floatCount);
  for (const auto &[contents, places] : copies)
    EXPECT_EQ(places.size(), 1U) << "a weight of " << contents.size() << " bytes";
}

} // namespace
} // namespace quantlens::session
