#pragma once

#include "core/formats/samples/Survey.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/Findings.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>

namespace quantlens::checks {

/// What the checks know beside the model.
struct Circumstances {
  snapshot::Target target;
  /// Null without samples.
  const snapshot::Comparison *comparison = nullptr;
  const samples::Survey *survey = nullptr;
  /// Why the samples cannot be run; empty if they can.
  std::string samplesFault;
  /// We quantize it ourselves, so a rule can start from the float values again.
  bool hasFloatSource = false;
  /// The earlier step that holds the calibrated ranges, if there is one.
  mlir::ModuleOp calibrated;
  /// Its ranges were chosen by their output error, so clipping is meant.
  bool isTuned = false;
  /// Later steps will still absorb its casts and float ops.
  bool isUnfinished = false;
};

snapshot::Findings check(mlir::ModuleOp module, const Circumstances &circumstances, const Job &job);

/// Rather than speed or portability.
bool costsAccuracy(const snapshot::Finding &finding);

} // namespace quantlens::checks
