#include "core/session/Stages.h"

#include "core/passes/lowering/Pipeline.h"
#include "core/session/PassCatalog.h"

namespace quantlens::session {

static Stage stage(std::string title, const std::string &pass, const OptionValues &options) {
  return {std::move(title), pass, pipelineFor(pass, options)};
}

std::vector<Stage> stagesFor(const recipe::Recipe &recipe, bool startsWithLowering) {
  auto flag = [](bool isSet) { return isSet ? "true" : ""; };
  std::vector<Stage> stages = {
      stage("calibrate", calibrationPass, {{"signature", recipe.signature}}),
      stage("prepare-quantize", "tfl-prepare-quantize",
            {{"quantize-signed", "true"},
             {"post-training-quantize", "true"},
             {"disable-per-channel", flag(recipe.perTensor)}}),
      stage("quantize", "tfl-quantize", {}),
      stage("post-quantize", "tfl-post-quantize",
            {{"emit-quant-adaptor-ops", flag(recipe.io == recipe::IoType::Float)}}),
  };
  if (recipe.io == recipe::IoType::UInt8)
    stages.back().pipeline += ",tfl-unsigned-io";
  if (startsWithLowering) {
    const std::string pipeline(passes::lowerToTflitePipeline);
    stages.insert(stages.begin(), {"lower", pipeline.substr(pipeline.rfind(',') + 1), pipeline});
  }
  return stages;
}

} // namespace quantlens::session
