#include "core/snapshot/ReferenceDoubt.h"

#include <algorithm>

namespace quantlens::snapshot {

/// Even two bits leave more of a weight tensor.
constexpr double leastWeightSqnrDb = 3;

std::string doubtAboutReference(const Comparison &comparison) {
  if (comparison.outputs.empty() &&
      std::ranges::count(comparison.leftOut, "OUTPUT", &LeftOut::op) > 0)
    return "no output has a counterpart in the reference, so it is probably another network";
  size_t all = 0;
  size_t unlike = 0;
  for (const LayerError &layer : comparison.layers) {
    for (const WeightError &constant : layer.weights) {
      all += constant.role == "weights" ? 1 : 0;
      unlike += constant.role == "weights" && constant.figures.sqnrDb < leastWeightSqnrDb ? 1 : 0;
    }
  }
  if (unlike > 1 && 2 * unlike > all)
    return "the weights differ far more than quantization explains, so the two models probably "
           "come from different training runs";
  return "";
}

} // namespace quantlens::snapshot
