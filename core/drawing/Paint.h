#pragma once

#include "core/drawing/Canvas.h"
#include "core/drawing/Scene.h"

namespace quantlens::drawing {

struct View {
  /// The part of the scene to paint.
  Rect area;
  /// Screen pixels for each of the scene's. The smaller, the less detail is painted.
  double zoom = 1;
  snapshot::Index selected = snapshot::none;
};

void paint(const Scene &scene, const View &view, Canvas &canvas);

/// The mark of an added ("+"), retyped ("T") or removed ("−2") node.
void paintBadge(Canvas &canvas, Point centre, std::string_view sign, Colour colour);

} // namespace quantlens::drawing
