#pragma once

#include "core/recipe/Recipe.h"
#include "core/snapshot/Snapshot.h"

/// What tuning is asked for and what it found, as plain data.
namespace quantlens::snapshot {

/// With neither, the model stays all int8.
struct TuningGoal {
  std::optional<double> sqnrDb;
  /// In percentage points of top-1 accuracy; needs labels.
  std::optional<double> maxAccuracyDrop;
};

/// One op, or several connected ones, and what widening them would win.
struct RegionSensitivity {
  std::vector<NodeId> nodes;
  /// Its first and last tensor, or its only one.
  std::string title;
  /// Of the model's output SQNR.
  double recoveredDb = 0;
  /// Of the model's multiply-accumulates.
  double macShare = 0;
  /// The rules that widen it.
  std::vector<recipe::Rule> rules;
};

struct Sensitivity {
  double outputSqnrDb = 0;
  /// Each with the largest gain first.
  std::vector<RegionSensitivity> layers;
  std::vector<RegionSensitivity> regions;
  bool isFromRandomInputs = false;
};

struct Tuning {
  /// Output SQNR on samples that were not fitted.
  struct Stage {
    /// Such as "channel equalisation", "ranges", "weight rounding" or "widening".
    std::string title;
    double sqnrDb = 0;
    bool wasKept = false;
  };
  /// A model on the way to the goal: cost against error.
  struct Point {
    double int8MacShare = 1;
    /// Of the worst output, since each must meet the goal.
    double sqnrDb = 0;
    /// The region that was widened last; empty for the all-int8 model.
    std::string title;
  };

  struct Output {
    std::string name;
    double startSqnrDb = 0;
    double sqnrDb = 0;
  };

  /// Over all outputs, on the held-out samples: as calibrated, and as tuned.
  double startSqnrDb = 0;
  double sqnrDb = 0;
  std::optional<double> accuracyDrop;
  double int8MacShare = 1;
  std::vector<Stage> stages;
  std::vector<Point> curve;
  /// True if there was no goal.
  bool isGoalMet = true;
  bool wasCancelled = false;
  bool isFromRandomInputs = false;
  std::vector<Output> outputs;
  size_t fittedSampleCount = 0;
  size_t heldOutSampleCount = 0;
  /// What widening added to the recipe.
  std::vector<recipe::Rule> rules;
  /// In sentences, what is still ruined and which finding explains it; empty if nothing is.
  std::string damage;
};

} // namespace quantlens::snapshot
