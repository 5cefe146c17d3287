#pragma once

#include "core/formats/ImportOptions.h"
#include "core/formats/samples/Source.h"
#include "core/recipe/Recipe.h"
#include "core/snapshot/Propagation.h"
#include "core/snapshot/Snapshot.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace quantlens::snapshot {
struct Comparison;
struct Tuning;
} // namespace quantlens::snapshot

namespace quantlens::session {

struct Warning {
  std::string message;
  /// 0 if it is about no one node.
  snapshot::NodeId node = 0;
};

/// One rewrite, or one worklist item of propagation.
struct SmallStep {
  /// The pattern or rule: "absorb casts", "same scale, bias".
  std::string rule;
  /// What it made, changed or erased, its main op first. Constants' ids are in no snapshot.
  std::vector<snapshot::NodeId> touched;
  /// It changes State::propagation and leaves the graph alone.
  bool isWorklistItem = false;
};

/// A place within the current step.
struct Inside {
  /// All of that step's. The same pointer for as long as the step stays the same.
  std::shared_ptr<const std::vector<SmallStep>> steps;
  /// How many of them are done.
  size_t position = 0;
};

struct Step {
  /// "import", "calibrate", "prepare-quantize", "quantize", "post-quantize", or a pass's name.
  std::string title;
  /// The textual pass pipeline; empty for the import.
  std::string pipeline;
  /// The members below are filled once it has run.
  bool hasRun = false;
  snapshot::Totals totals;
  double seconds = 0;
  size_t smallStepCount = 0;
  std::vector<Warning> warnings;
  /// Against the reference, over all outputs; set once the step has been measured.
  std::optional<double> outputSqnrDb;
};

struct State {
  std::filesystem::path model;
  /// Empty until samples are given.
  samples::Source samples;
  samples::Contents sampleContents;
  recipe::Recipe recipe;
  /// The import, the steps that have run, then those to come.
  std::vector<Step> steps;
  size_t current = 0;
  /// Of the current step. The same pointer for as long as that step stays the same.
  std::shared_ptr<const snapshot::Snapshot> snapshot;
  /// The next step cannot run until samples are given.
  bool needsSamples = false;
  /// What a .tflite export of the current step would lose.
  std::vector<std::string> exportLosses;
  /// Set after `stepInto` or `seek`. The snapshot then shows that place, and marks only what the
  /// last small step changed.
  std::optional<Inside> inside;
  /// At that place, or at the step's end; null if the step does not propagate.
  std::shared_ptr<const snapshot::Propagation> propagation;
  /// The model came from a GraphDef or SavedModel, so opening it with other options is of use.
  bool isTensorFlow = false;
  formats::ImportOptions importOptions;
  /// The float model that `setReference` gave; empty if there is none.
  std::filesystem::path reference;
  /// Of the current place, if it has been compared with the present samples.
  std::shared_ptr<const snapshot::Comparison> comparison;
  /// Set while the history holds a tuned step.
  std::shared_ptr<const snapshot::Tuning> tuning;
  /// What `undo` and `redo` would do, such as "Keep 'head/conv' float"; empty if nothing.
  std::string undoTitle;
  std::string redoTitle;
  /// The file came quantized, so only the recipe's rules, `io` and repairs apply to it.
  bool isEditOnly = false;
  /// The titles of the steps that have run and that the recipe would not replay.
  std::vector<std::string> stepsOutsideRecipe;
};

} // namespace quantlens::session
