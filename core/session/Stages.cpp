#include "core/session/Stages.h"

#include "core/session/PassCatalog.h"

namespace quantlens::session {

static Stage stage(std::string title, const std::string &pass, const OptionValues &options) {
  return {std::move(title), pass, pipelineFor(pass, options)};
}

std::vector<Stage> stagesFor(const Recipe &recipe) {
  auto flag = [](bool isSet) { return isSet ? "true" : ""; };
  std::vector<Stage> stages = {
      stage("calibrate", "calibrate", {{"signature", recipe.signature}}),
      stage("prepare-quantize", "tfl-prepare-quantize",
            {{"quantize-signed", "true"},
             {"post-training-quantize", "true"},
             {"disable-per-channel", flag(recipe.perTensor)}}),
      stage("quantize", "tfl-quantize", {}),
      stage("post-quantize", "tfl-post-quantize",
            {{"emit-quant-adaptor-ops", flag(recipe.io == IoType::Float)}}),
  };
  if (recipe.io == IoType::UInt8)
    stages.back().pipeline += ",tfl-unsigned-io";
  return stages;
}

} // namespace quantlens::session
