#pragma once

#include "core/drawing/Canvas.h"
#include "core/snapshot/Findings.h"

#include <unordered_map>

namespace quantlens::drawing {

/// The worst finding about each node that has an error or a warning.
struct FindingMarks {
  FindingMarks() = default;
  explicit FindingMarks(const snapshot::Findings &findings);

  std::unordered_map<snapshot::NodeId, snapshot::Severity> byNode;
};

Colour colourOf(snapshot::Severity severity);
/// A disc for an error, a triangle for a warning and a ring for a note.
void paintSeverity(Canvas &canvas, Point centre, double size, snapshot::Severity severity);

} // namespace quantlens::drawing
