#pragma once

#include "core/session/Recipe.h"
#include "core/snapshot/Snapshot.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace quantlens::session {

struct Warning {
  std::string message;
  /// 0 if it is about no one node.
  snapshot::NodeId node = 0;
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
  std::vector<Warning> warnings;
};

struct State {
  std::filesystem::path model;
  /// Empty until samples are given.
  std::filesystem::path samples;
  size_t sampleCount = 0;
  Recipe recipe;
  /// The import, the steps that have run, then those to come.
  std::vector<Step> steps;
  size_t current = 0;
  /// Of the current step. The same pointer for as long as that step stays the same.
  std::shared_ptr<const snapshot::Snapshot> snapshot;
  /// The next step cannot run until samples are given.
  bool needsSamples = false;
  /// What a .tflite export of the current step would lose.
  std::vector<std::string> exportLosses;
};

} // namespace quantlens::session
