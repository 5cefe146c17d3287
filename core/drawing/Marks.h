#pragma once

#include "core/drawing/Canvas.h"

/// The small signs on and around cards, which the legend shows too.
namespace quantlens::drawing {

/// A letter or two in a ring: "+" for an added node, "P" for a propagated state.
void paintBadge(Canvas &canvas, Point centre, std::string_view sign, Colour colour);
double badgeWidth(std::string_view sign);
/// The glow behind a card that a small step touched.
void paintHalo(Canvas &canvas, const Rect &rect, double radius);
/// The arrow, to the left of `tip`, that points at a small step's main op.
void paintPointer(Canvas &canvas, Point tip, double length);
/// A triangle that points down at an open group, and to the right at a folded one.
void paintFoldSign(Canvas &canvas, Point centre, bool isFolded, Colour colour);

} // namespace quantlens::drawing
