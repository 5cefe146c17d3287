#pragma once

#include "core/drawing/Palette.h"
#include "core/layout/Geometry.h"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace quantlens::drawing {

using layout::Point;
using layout::Rect;
using layout::Size;

/// Sizes are planned for this font. It is a wide one, so the text fits in its substitutes too.
inline constexpr const char *fontFamily = "DejaVu Sans";

struct Font {
  int pixels = 11;
  bool isBold = false;

  auto operator<=>(const Font &) const = default;
};

enum class Align : uint8_t { Left, Centre, Right };

struct BoxStyle {
  std::optional<Colour> fill;
  std::optional<Colour> outline;
  double radius = 0;
  double outlineWidth = 1;
};

/// The few shapes that all pictures are made of. The window and the SVG writer each implement it.
class Canvas {
public:
  virtual ~Canvas() = default;

  virtual void box(const Rect &rect, const BoxStyle &style) = 0;
  /// Along a layout::Route.
  virtual void wire(std::span<const Point> route, Colour colour, double width) = 0;
  virtual void triangle(const std::array<Point, 3> &corners, Colour colour) = 0;
  /// Plain text with its baseline at `at`.
  virtual void text(Point at, std::string_view text, Font font, Colour colour, Align align) = 0;

  /// Text whose capitals are centred on the height of `at`.
  void label(Point at, std::string_view words, Font font, Colour colour,
             Align align = Align::Left) {
    text({at.x, at.y + 0.36 * font.pixels}, words, font, colour, align);
  }
};

/// The two control points of the cubic curve between neighbours in a route.
std::array<Point, 2> controlPoints(Point from, Point to);

/// A close estimate that needs no font, so that a layout is the same on every machine.
double textWidth(std::string_view text, Font font);
/// `text`, with an ellipsis in its middle if it is wider than `width`.
std::string elided(std::string_view text, Font font, double width);

} // namespace quantlens::drawing
