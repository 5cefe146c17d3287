#include "ui/graph/PainterCanvas.h"

#include "ui/Strings.h"
#include "ui/Style.h"

#include <QPainter>
#include <QPainterPath>

namespace quantlens::ui {

using namespace drawing;

namespace {

QFont makeFont(Font font) {
  QFont made(fontFamily);
  made.setPixelSize(font.pixels);
  made.setBold(font.isBold);
  // Hinted widths do not scale with the zoom, and would push text out of its card.
  made.setHintingPreference(QFont::PreferNoHinting);
  made.setStyleStrategy(QFont::NoSubpixelAntialias);
  return made;
}

} // namespace

PainterCanvas::PainterCanvas(QPainter &painter) : painter_(painter) {
  painter.setRenderHint(QPainter::Antialiasing);
}

void PainterCanvas::box(const Rect &rect, const BoxStyle &style) {
  painter_.setPen(style.outline ? QPen(toQColor(*style.outline), style.outlineWidth) : Qt::NoPen);
  painter_.setBrush(style.fill ? QBrush(toQColor(*style.fill)) : Qt::NoBrush);
  painter_.drawRoundedRect(toQt(rect), style.radius, style.radius);
}

void PainterCanvas::wire(std::span<const Point> route, Colour colour, double width) {
  QPainterPath path(toQt(route.front()));
  for (size_t at = 1; at < route.size(); ++at) {
    const auto [first, second] = controlPoints(route[at - 1], route[at]);
    if (route[at].x == route[at - 1].x)
      path.lineTo(toQt(route[at]));
    else
      path.cubicTo(toQt(first), toQt(second), toQt(route[at]));
  }
  painter_.strokePath(path, QPen(toQColor(colour), width, Qt::SolidLine, Qt::FlatCap));
}

void PainterCanvas::triangle(const std::array<Point, 3> &corners, Colour colour) {
  const std::array points = {toQt(corners[0]), toQt(corners[1]), toQt(corners[2])};
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(toQColor(colour));
  painter_.drawConvexPolygon(points.data(), points.size());
}

void PainterCanvas::text(Point at, std::string_view text, Font font, Colour colour, Align align) {
  if (text.empty())
    return;
  const QString string = toQt(text);
  painter_.setFont(makeFont(font));
  painter_.setPen(toQColor(colour));
  if (align != Align::Left)
    at.x -=
        QFontMetricsF(painter_.font()).horizontalAdvance(string) / (align == Align::Centre ? 2 : 1);
  painter_.drawText(toQt(at), string);
}

} // namespace quantlens::ui
