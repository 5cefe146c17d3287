#pragma once

#include <algorithm>

namespace quantlens::layout {

/// In pixels at full size; y grows downwards.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point &) const = default;
};

struct Size {
  double width = 0;
  double height = 0;
};

struct Rect {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  static Rect around(Point centre, Size size) {
    return Rect{centre.x, centre.y, centre.x, centre.y}.grown(size.width / 2, size.height / 2);
  }

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }

  Rect grown(double dx, double dy) const { return {left - dx, top - dy, right + dx, bottom + dy}; }
  Rect grown(double margin) const { return grown(margin, margin); }

  Rect united(const Rect &other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }

  bool intersects(const Rect &other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }

  bool operator==(const Rect &) const = default;
};

} // namespace quantlens::layout
