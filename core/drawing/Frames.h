#pragma once

#include "core/drawing/Canvas.h"

/// The frames around the groups that are open.
namespace quantlens::drawing {

struct Group;
struct Scene;

/// With the sign that folds it.
double titleWidthOf(const Group &group);
/// The corner of a frame, or of a folded card, that holds that sign.
Rect foldSignOf(const Rect &rect);

/// Those within `area`. Where the titles would be too small to read, they stand in the margin.
void paintFrames(const Scene &scene, const Rect &area, double zoom, Canvas &canvas);
/// At the left edge of the screen, names the frames in view whose own titles are out of sight.
void paintWhereabouts(const Scene &scene, const Rect &area, double zoom, Canvas &canvas);

} // namespace quantlens::drawing
