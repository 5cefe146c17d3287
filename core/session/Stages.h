#pragma once

#include "core/recipe/Recipe.h"

#include <string>
#include <vector>

namespace quantlens::session {

/// One planned step of the quantization pipeline.
struct Stage {
  std::string title;
  /// A pipeline that runs this pass, with whatever options, counts as this stage.
  std::string pass;
  std::string pipeline;
};

inline const std::string calibrationPass = "calibrate";
inline const std::string rulesPass = "quant-apply-rules";

Stage stageForRules(const std::vector<recipe::Rule> &rules);

/// From a float model, with ranges if the mode needs them, to the quantized one.
std::vector<Stage> stagesAfterCalibration(const recipe::Recipe &recipe);

std::vector<Stage> stagesFor(const recipe::Recipe &recipe, bool startsWithLowering);

} // namespace quantlens::session
