#pragma once

#include "core/drawing/Canvas.h"
#include "core/drawing/Scene.h"
#include "core/drawing/StateMap.h"
#include "core/snapshot/Findings.h"

namespace quantlens::drawing {

class ErrorMap;
struct DifferenceMarks;
struct FindingMarks;
struct Trace;

struct View {
  /// The part of the scene to paint.
  Rect area;
  /// Screen pixels for each of the scene's. The smaller, the less detail is painted.
  double zoom = 1;
  std::vector<snapshot::Index> selected;
  /// The nodes that the last small step touched, its main op first.
  std::vector<snapshot::Index> touched;
  /// Colours by whichever of these two is set, else by precision.
  const StateMap *states = nullptr;
  const ErrorMap *errors = nullptr;
  const FindingMarks *marks = nullptr;
  /// If set, all that is not on it fades.
  const Trace *trace = nullptr;
  /// If set, these are marked in place of what the step changed.
  const DifferenceMarks *differences = nullptr;
};

void paint(const Scene &scene, const View &view, Canvas &canvas);

/// Of a folded group's nodes, the one whose error or state it shows; else the item's own.
snapshot::Index worstNodeOf(const Scene &scene, const Scene::Item &item, const View &view);
/// Of all that a card holds; nothing if there is no error or warning.
std::optional<snapshot::Severity> worstFindingOf(const Scene &scene, const Scene::Item &item,
                                                 const FindingMarks &marks);
Colour colourOf(const Scene &scene, const Scene::Item &item, const View &view);

} // namespace quantlens::drawing
