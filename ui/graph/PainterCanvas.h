#pragma once

#include "core/drawing/Canvas.h"

#include <QRectF>

class QPainter;

namespace quantlens::ui {

inline QPointF toQt(drawing::Point point) {
  return {point.x, point.y};
}
inline QRectF toQt(const drawing::Rect &rect) {
  return {rect.left, rect.top, rect.width(), rect.height()};
}

class PainterCanvas : public drawing::Canvas {
public:
  explicit PainterCanvas(QPainter &painter);

  void box(const drawing::Rect &rect, const drawing::BoxStyle &style) override;
  void wire(std::span<const drawing::Point> route, drawing::Colour colour, double width) override;
  void triangle(const std::array<drawing::Point, 3> &corners, drawing::Colour colour) override;
  void text(drawing::Point at, std::string_view text, drawing::Font font, drawing::Colour colour,
            drawing::Align align) override;

private:
  QPainter &painter_;
};

} // namespace quantlens::ui
