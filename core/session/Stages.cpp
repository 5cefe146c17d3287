#include "core/session/Stages.h"

#include "core/passes/fixes/RepairPass.h"
#include "core/passes/lowering/Pipeline.h"
#include "core/recipe/Names.h"
#include "core/recipe/RecipeFile.h"
#include "core/recipe/Rules.h"
#include "core/session/PassCatalog.h"
#include "core/support/Text.h"

#include <algorithm>

namespace quantlens::session {
using namespace recipe;

namespace {

Stage stage(std::string title, const std::string &pass, const OptionValues &options = {}) {
  return {std::move(title), pass, pipelineFor(pass, options)};
}

/// An option without a value is left out.
std::string valueIf(bool isSet, std::string_view value = "true") {
  return std::string(isSet ? value : "");
}

Stage calibrationStage(const Recipe &recipe) {
  return stage(
      "calibrate", calibrationPass,
      {{"signature", recipe.signature},
       {"ranges", valueIf(recipe.ranges != RangeMethod::MinMax, nameOf(recipe.ranges))},
       {"percentile",
        valueIf(recipe.ranges == RangeMethod::Percentile, formatNumber(recipe.percentile, 12))},
       {"bits",
        valueIf(recipe.ranges == RangeMethod::LeastError && recipe.mode == Mode::Int16x8, "16")}});
}

std::vector<Stage> integerStages(const Recipe &recipe) {
  const bool isMixed = std::ranges::any_of(
      recipe.rules, [](const Rule &rule) { return rule.precision.has_value(); });
  std::vector<Stage> stages = {
      stage("prepare-quantize", "tfl-prepare-quantize",
            {{"quantize-signed", "true"},
             {"post-training-quantize", "true"},
             {"disable-per-channel", valueIf(recipe.perTensor)},
             {"activation-number-of-bits", valueIf(recipe.mode == Mode::Int16x8, "16")},
             {"weight-bits", valueIf(recipe.weightBits == 4, "4")},
             {"integer-io", valueIf(isMixed && recipe.io != IoType::Float)}}),
      stage("quantize", "tfl-quantize"),
      stage("post-quantize", "tfl-post-quantize",
            {{"emit-quant-adaptor-ops", valueIf(recipe.io == IoType::Float)}}),
  };
  // A float op at an input or an output would be left with a pair that only rounds.
  stages.back().pipeline += ",tfl-post-quantize-remove-qdq";
  if (recipe.io == IoType::UInt8)
    stages.back().pipeline += ",tfl-unsigned-io";
  return stages;
}

std::vector<Stage> weightStages(const Recipe &recipe) {
  if (recipe.mode == Mode::Fp16)
    return {stage("store-float16", "tfl-store-float16")};
  return {
      stage("prepare-weights", "tfl-prepare-quantize-dynamic-range",
            {{"enable-dynamic-range-per-channel-quantization", valueIf(recipe.perTensor, "false")},
             {"weight-bits", valueIf(recipe.weightBits == 4, "4")}}),
      stage("quantize", "tfl-quantize",
            {{"enable-dynamic-range-quantization", valueIf(recipe.mode == Mode::Dynamic)},
             {"enable-weight-only-quantization", valueIf(recipe.mode == Mode::WeightOnly)}})};
}

} // namespace

Stage stageForRules(const std::vector<Rule> &rules) {
  return stage("rules", rulesPass, {{"rules", formatRules(rules)}});
}

static std::vector<Stage> repairStages(const Recipe &recipe, bool isBeforeQuantizing) {
  std::vector<Stage> stages;
  for (const Repair &repair : recipe.repairs)
    if (repair.isBeforeQuantizing == isBeforeQuantizing)
      stages.push_back(
          {passes::fixes::titleOf(repair), repairPass,
           pipelineFor(repair.pass, {{"tensors", valueIf(!repair.tensors.empty(),
                                                         formatTensors(repair.tensors))}})});
  return stages;
}

std::vector<Stage> stagesAfterCalibration(const Recipe &recipe) {
  std::vector<Stage> stages =
      needsSamples(recipe.mode) ? integerStages(recipe) : weightStages(recipe);
  if (!recipe.rules.empty())
    stages.insert(stages.begin(), stageForRules(recipe.rules));
  llvm::append_range(stages, repairStages(recipe, /*isBeforeQuantizing=*/false));
  return stages;
}

std::vector<Stage> stagesFor(const Recipe &recipe, bool startsWithLowering) {
  std::vector<Stage> stages = stagesAfterCalibration(recipe);
  if (needsSamples(recipe.mode))
    stages.insert(stages.begin(), calibrationStage(recipe));
  const std::vector<Stage> early = repairStages(recipe, /*isBeforeQuantizing=*/true);
  stages.insert(stages.begin(), early.begin(), early.end());
  if (startsWithLowering) {
    const std::string pipeline(passes::lowerToTflitePipeline);
    stages.insert(stages.begin(), {"lower", pipeline.substr(pipeline.rfind(',') + 1), pipeline});
  }
  return stages;
}

std::vector<Stage> stagesForEditing(const Recipe &recipe) {
  std::vector<Stage> stages = repairStages(recipe, /*isBeforeQuantizing=*/true);
  if (!recipe.rules.empty())
    stages.push_back(stageForRules(recipe.rules));
  if (recipe.io != IoType::Float) {
    stages.push_back(stage("io", "tfl-post-quantize", {{"emit-quant-adaptor-ops", "false"}}));
    stages.back().pipeline += valueIf(recipe.io == IoType::UInt8, ",tfl-unsigned-io");
  }
  llvm::append_range(stages, repairStages(recipe, /*isBeforeQuantizing=*/false));
  return stages;
}

static bool isRepair(const Stage &stage) {
  return stage.pass == repairPass;
}

size_t quantizingBegin(const std::vector<Stage> &stages, bool startsWithLowering) {
  return llvm::find_if_not(llvm::drop_begin(stages, startsWithLowering && !stages.empty() ? 1 : 0),
                           isRepair) -
         stages.begin();
}

size_t quantizingEnd(const std::vector<Stage> &stages) {
  return stages.rend() - llvm::find_if_not(llvm::reverse(stages), isRepair);
}

} // namespace quantlens::session
