#include "core/tuning/Damage.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::tuning {
using namespace snapshot;

std::string describeDamage(const Tuning &tuning, const TuningGoal &goal,
                           const Comparison &comparison) {
  constexpr double mostPointsLost = 5;
  constexpr double leastSqnrDb = 10;
  std::vector<std::string> faults;
  if (tuning.accuracyDrop > std::max(mostPointsLost, goal.maxAccuracyDrop.value_or(0)))
    faults.push_back(
        formatted("accuracy is {0:F1} points below the float model's", *tuning.accuracyDrop));

  double lowest = std::min(leastSqnrDb, goal.sqnrDb.value_or(leastSqnrDb));
  std::string worst;
  auto take = [&](const ErrorFigures &figures, std::string part) {
    if (figures.sqnrDb < lowest) {
      lowest = figures.sqnrDb;
      worst = std::move(part);
    }
  };
  for (const OutputError &output : comparison.outputs) {
    const std::string name = formatted("the output '{0}'", output.name);
    take(output.accumulated, name);
    if (output.layer != none)
      for (const SliceError &slice : comparison.layers[output.layer].slices)
        if (slice.range != quant::Range())
          take(slice.accumulated,
               formatted("the slice {0} to {1} of {2}", slice.begin, slice.end - 1, name));
  }
  if (!worst.empty())
    faults.push_back(formatted("{0} has {1:F1} dB", worst, lowest));
  return faults.empty() ? "" : "The model is still ruined: " + llvm::join(faults, ", and ") + ".";
}

} // namespace quantlens::tuning
