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
/// Stands for the pass of any repair, so that running that pass by hand is not taken for the stage.
inline const std::string repairPass = "repair";

Stage stageForRules(const std::vector<recipe::Rule> &rules);

/// From a float model, with ranges if the mode needs them, to the quantized and repaired one.
std::vector<Stage> stagesAfterCalibration(const recipe::Recipe &recipe);

std::vector<Stage> stagesFor(const recipe::Recipe &recipe, bool startsWithLowering);
/// For a file that came quantized.
std::vector<Stage> stagesForEditing(const recipe::Recipe &recipe);

/// How many of the stages come before quantizing starts, and before the repairs that follow it.
size_t quantizingBegin(const std::vector<Stage> &stages, bool startsWithLowering);
size_t quantizingEnd(const std::vector<Stage> &stages);

} // namespace quantlens::session
