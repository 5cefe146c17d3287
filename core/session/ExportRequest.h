#pragma once

#include "core/snapshot/Findings.h"

#include <filesystem>

namespace quantlens::session {

struct State;

/// Some ops of one graph: those given, or those between two sets of tensors.
struct Part {
  /// Inputs, outputs and ranges among them do not count.
  std::vector<snapshot::NodeId> nodes;
  /// Names in the graph that is run; an empty or repeated one is `name#index`. Either list may be
  /// empty, for the graph's own.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

struct ExportRequest {
  /// A .tflite or a .mlir, by the extension.
  std::filesystem::path path;
  /// Else a .tflite is refused if the state lists `exportLosses`.
  bool acceptLosses = false;
  /// Only for a caller that will not need the model's file again.
  bool mayReplaceModel = false;
  /// What the file is checked for.
  snapshot::Target target;
  /// To be written as a model of its own, in place of the whole.
  std::optional<Part> part;
};

/// Throws an Error if `path` is, under any name, the model, the reference or one of the samples.
void refuseToOverwrite(const State &state, const std::filesystem::path &path,
                       bool mayReplaceModel = false);

} // namespace quantlens::session
