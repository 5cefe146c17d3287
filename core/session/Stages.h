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

std::vector<Stage> stagesFor(const recipe::Recipe &recipe, bool startsWithLowering);

} // namespace quantlens::session
