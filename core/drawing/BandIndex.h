#pragma once

#include "core/layout/Geometry.h"

#include <vector>

namespace quantlens::drawing {

/// Finds the rectangles in an area without visiting the rest. Graphs are tall, so it files them
/// by height only.
class BandIndex {
public:
  /// Rectangles are numbered from 0 in the order in which they are added.
  void add(const layout::Rect &rect);
  std::vector<int> within(const layout::Rect &area) const;

private:
  std::vector<layout::Rect> rects_;
  std::vector<std::vector<int>> bands_;
};

} // namespace quantlens::drawing
