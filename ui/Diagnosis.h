#pragma once

#include "core/drawing/ErrorMap.h"
#include "core/drawing/FindingMarks.h"

namespace quantlens::ui {

/// What has been found out about the place that is shown. It fills up in the background.
struct Diagnosis {
  /// Null until checked. It is replaced once the checks that need data have run too.
  std::shared_ptr<const snapshot::Findings> findings;
  drawing::FindingMarks marks;
  std::string checkFault;

  /// The outputs alone, which are known before `errors`. Null until then.
  std::shared_ptr<const snapshot::Comparison> outputs;
  /// Null until measured.
  std::shared_ptr<const drawing::ErrorMap> errors;
  bool isMeasuring = false;
  /// Why measuring gave nothing.
  std::string measureFault;
  /// The output SQNR of each step of the pipeline.
  std::vector<std::optional<double>> stepSqnrDb;
};

} // namespace quantlens::ui
