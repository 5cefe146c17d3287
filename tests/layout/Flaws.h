#pragma once

#include "core/layout/Layout.h"

#include <vector>

namespace quantlens::layout {

/// What is wrong with a picture, judged by its coordinates alone.
struct Flaws {
  /// Pairs of boxes.
  int overlaps = 0;
  /// Stretches of routes whose bounds reach into a box.
  int piercings = 0;
  /// Routes that share their way count as one.
  int crossings = 0;
};

Flaws flawsOf(const std::vector<Rect> &boxes, const std::vector<Route> &routes);

} // namespace quantlens::layout
