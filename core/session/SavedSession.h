#pragma once

#include "core/formats/ImportOptions.h"
#include "core/formats/samples/Source.h"
#include "core/snapshot/Findings.h"
#include "core/snapshot/Folding.h"
#include "core/snapshot/Tuning.h"

/// What a session file holds, as plain data.
namespace quantlens::session {

/// A tuning's result is kept rather than its goal: the search takes minutes, and where it was
/// cancelled cannot be repeated.
struct TunedModel {
  snapshot::Tuning report;
  std::string mlir;
  /// The text has none, and changes are marked by them.
  std::vector<uint64_t> ids;
};

struct SavedStep {
  std::string title;
  std::string pipeline;
  /// The pipeline of the stage that it stands for; empty if the user chose the passes.
  std::string stage;
  /// Those of the recipe that it applied.
  std::vector<recipe::Rule> rules;
  std::optional<TunedModel> tuned;
};

/// What the window showed.
struct View {
  struct Camera {
    size_t graph = 0;
    /// The middle of the view, in the scene.
    double x = 0;
    double y = 0;
    double zoom = 1;
  };

  /// What stands beside the graph: a file if there is one, else a step if there is one, else the
  /// step before the current one.
  struct Beside {
    std::filesystem::path file;
    std::optional<size_t> step;
  };

  snapshot::Target target;
  std::vector<snapshot::NodeId> selection;
  /// "precision", "state" or "error"; empty if the user has not chosen.
  std::string colouring;
  std::optional<Camera> camera;
  std::optional<Beside> beside;
  std::optional<snapshot::Folding> folding;
};

struct SavedSession {
  std::filesystem::path model;
  /// Of the model as it was read.
  std::string modelDigest;
  formats::ImportOptions importOptions;
  std::filesystem::path reference;
  samples::Source samples;
  /// Empty unless they are one file.
  std::string samplesDigest;
  recipe::Recipe recipe;
  /// Those that have run, after the import.
  std::vector<SavedStep> steps;
  size_t current = 0;
  /// How many of the current step's small steps are done, if inside it.
  std::optional<size_t> position;
  View view;
};

} // namespace quantlens::session
