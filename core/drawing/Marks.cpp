#include "core/drawing/Marks.h"

namespace quantlens::drawing {

constexpr Font badgeFont{9, true};
constexpr double badgeHeight = 14;

double badgeWidth(std::string_view sign) {
  return sign.size() > 1 ? textWidth(sign, badgeFont) + 6 : badgeHeight;
}

void paintBadge(Canvas &canvas, Point centre, std::string_view sign, Colour colour) {
  canvas.box(Rect::around(centre, {badgeWidth(sign), badgeHeight}),
             {tint(colour, 0.12), colour, badgeHeight / 2});
  canvas.label(centre, sign, badgeFont, inkOf(colour), Align::Centre);
}

void paintHalo(Canvas &canvas, const Rect &rect, double radius) {
  canvas.box(rect, {tint(palette::touched, 0.25), palette::touched, radius});
}

void paintPointer(Canvas &canvas, Point tip, double length) {
  const double back = tip.x - length;
  canvas.triangle({{tip, {back, tip.y - 0.6 * length}, {back, tip.y + 0.6 * length}}},
                  palette::touched);
}

void paintFoldSign(Canvas &canvas, Point centre, bool isFolded, Colour colour) {
  const auto corner = [&](double along, double across) {
    return Point{centre.x + (isFolded ? along : across), centre.y + (isFolded ? across : along)};
  };
  canvas.triangle({corner(3.5, 0), corner(-2.5, -4), corner(-2.5, 4)}, colour);
}

} // namespace quantlens::drawing
