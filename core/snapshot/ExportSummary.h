#pragma once

#include "core/snapshot/Findings.h"

#include <map>

/// What an export changed, as plain data, with the words for it.
namespace quantlens::snapshot {

using Counts = std::map<std::string, size_t>;

/// A model in a few figures.
struct Overview {
  /// Of its file.
  uint64_t bytes = 0;
  size_t ops = 0;
  /// The ops other than casts, by the names of their precisions.
  Counts precisions;
  size_t casts = 0;
  Counts flexOps;
  Counts customOps;
  /// The first TensorFlow Lite that runs its builtin ops; empty if it has none.
  std::string minRuntime;
};

/// An input or an output, before and after. One of the two may be absent.
struct PortChange {
  struct Side {
    /// Among the inputs, or the outputs, of its graph.
    size_t position = 0;
    Tensor tensor;
  };

  /// Whether an app has to treat it differently.
  bool isChanged() const;
  const Tensor &latest() const { return after ? after->tensor : before->tensor; }

  bool isInput = false;
  /// Empty for the first graph.
  std::string signature;
  std::optional<Side> before;
  std::optional<Side> after;
};

struct ExportSummary {
  /// A .tflite is; only then are the findings and the runtime known.
  bool wasReadBack = false;
  /// The model as it was opened. A part has nothing to be held against.
  std::optional<Overview> before;
  Overview after;
  /// Graph by graph, the inputs and then the outputs.
  std::vector<PortChange> ports;
  Target target;
  /// The findings of that severity, without their fixes.
  std::vector<Finding> errors;
  /// Why the checks could not run; empty if they did.
  std::string checkFault;
  /// Set if the exported place had been measured.
  std::optional<double> outputSqnrDb;
  bool isFromRandomInputs = false;
  bool isAgainstTwin = false;

  bool changesInterface() const;
  /// A merged finding counts once for each of its places.
  size_t errorCount() const;
};

/// All but `bytes` and `minRuntime`, which a snapshot does not know.
Overview overviewOf(const Snapshot &model);
/// A graph's inputs and outputs, under their tensors' names.
Signature interfaceOf(const Snapshot &model, Index graph);
/// Of the first graph and of each other signature. `before` may be null.
std::vector<PortChange> comparePorts(const Snapshot *before, const Snapshot &after);

/// "3 float32, 12 int8", or "none".
std::string describe(const Counts &counts);
/// "12 ops, 10 int8, 2 casts".
std::string describe(const Overview &overview);
/// "int8 1x28x28x1, scale 0.0235, zero point -128", with all the digits that a float32 needs.
std::string describe(const PortChange::Side &side);
/// What an app must do about a change; empty if it need do nothing.
std::string adviceFor(const PortChange &port);
/// "no errors", "2 errors for TensorFlow Lite Micro".
std::string describeErrors(const ExportSummary &summary);
/// "31.2 dB on random inputs". Needs `outputSqnrDb`.
std::string describeOutputError(const ExportSummary &summary);

} // namespace quantlens::snapshot
