#include "tests/layout/Flaws.h"

#include <cmath>
#include <optional>
#include <set>

namespace quantlens::layout {
namespace {

struct Shape {
  Rect bounds;
  bool isBox = false;
  Point from;
  Point to;

  double xAt(double y) const { return std::lerp(from.x, to.x, (y - from.y) / (to.y - from.y)); }
};

/// Takes curves for straight lines.
std::optional<Point> crossingOf(const Shape &a, const Shape &b) {
  const double top = std::max(a.from.y, b.from.y);
  const double bottom = std::min(a.to.y, b.to.y);
  const double above = a.xAt(top) - b.xAt(top);
  const double below = a.xAt(bottom) - b.xAt(bottom);
  if (above * below >= 0)
    return std::nullopt;
  const double y = std::lerp(top, bottom, above / (above - below));
  return Point{a.xAt(y), y};
}

} // namespace

Flaws flawsOf(const std::vector<Rect> &boxes, const std::vector<Route> &routes) {
  std::vector<Shape> shapes;
  shapes.reserve(boxes.size());
  for (const Rect &box : boxes)
    shapes.push_back({box, true});
  for (const Route &route : routes)
    for (size_t at = 1; at < route.size(); ++at)
      shapes.push_back({Rect::around(route[at - 1], {}).united(Rect::around(route[at], {})), false,
                        route[at - 1], route[at]});
  std::ranges::sort(shapes, {}, [](const Shape &shape) { return shape.bounds.top; });

  Flaws flaws;
  std::set<std::pair<long, long>> crossings;
  for (auto a = shapes.begin(); a != shapes.end(); ++a)
    for (auto b = a + 1; b != shapes.end() && b->bounds.top < a->bounds.bottom; ++b) {
      if (!a->bounds.intersects(b->bounds))
        continue;
      if (a->isBox || b->isBox)
        ++(a->isBox && b->isBox ? flaws.overlaps : flaws.piercings);
      else if (const std::optional<Point> at = crossingOf(*a, *b))
        crossings.emplace(std::lround(at->x * 16), std::lround(at->y * 16));
    }
  flaws.crossings = static_cast<int>(crossings.size());
  return flaws;
}

} // namespace quantlens::layout
