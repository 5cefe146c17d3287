#include "core/drawing/Svg.h"

#include "core/drawing/Labels.h"
#include "core/support/Text.h"

#include <llvm/Support/Format.h>

#include <cmath>

namespace quantlens::drawing {
namespace {

constexpr double margin = 28;
constexpr Font headingFont{15, true};
constexpr double headingHeight = 40;
constexpr double widestHeading = 400;

std::string number(double value) {
  return formatNumber(std::round(value * 10) / 10, 12);
}

class SvgCanvas : public Canvas {
public:
  explicit SvgCanvas(llvm::raw_ostream &out) : out_(out) {}

  void box(const Rect &rect, const BoxStyle &style) override {
    out_ << "<rect";
    attribute("x", rect.left);
    attribute("y", rect.top);
    attribute("width", rect.width());
    attribute("height", rect.height());
    attribute("rx", style.radius);
    paintWith(style.fill, style.outline, style.outlineWidth);
    out_ << "/>\n";
  }

  void wire(std::span<const Point> route, Colour colour, double width) override {
    out_ << "<path d=\"M";
    point(route.front());
    for (size_t at = 1; at < route.size(); ++at) {
      const bool isStraight = route[at].x == route[at - 1].x;
      out_ << (isStraight ? 'L' : 'C');
      if (!isStraight)
        for (const Point control : controlPoints(route[at - 1], route[at]))
          point(control);
      point(route[at]);
    }
    out_ << '"';
    paintWith(std::nullopt, colour, width);
    out_ << "/>\n";
  }

  void triangle(const std::array<Point, 3> &corners, Colour colour) override {
    out_ << "<polygon points=\"";
    for (const Point corner : corners)
      point(corner);
    out_ << '"';
    paintWith(colour);
    out_ << "/>\n";
  }

  void text(Point at, std::string_view text, Font font, Colour colour, Align align) override {
    if (text.empty())
      return;
    out_ << "<text";
    attribute("x", at.x);
    attribute("y", at.y);
    attribute("font-size", font.pixels);
    if (font.isBold)
      out_ << " font-weight=\"bold\"";
    if (align != Align::Left)
      out_ << " text-anchor=\"" << (align == Align::Centre ? "middle" : "end") << '"';
    paintWith(colour);
    out_ << '>';
    escape(text);
    out_ << "</text>\n";
  }

private:
  void attribute(const char *name, double value) {
    out_ << ' ' << name << "=\"" << number(value) << '"';
  }

  void point(Point point) { out_ << number(point.x) << ',' << number(point.y) << ' '; }

  void paintWith(std::optional<Colour> fill, std::optional<Colour> stroke = {}, double width = 0) {
    if (fill)
      out_ << " fill=\"#" << llvm::format_hex_no_prefix(fill->light, 6) << '"';
    else
      out_ << " fill=\"none\"";
    if (stroke) {
      out_ << " stroke=\"#" << llvm::format_hex_no_prefix(stroke->light, 6) << '"';
      attribute("stroke-width", width);
    }
  }

  void escape(std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
      // These two are valid UTF-8, but XML forbids them.
      if (const std::string_view next = text.substr(at, 3); next == "\uFFFE" || next == "\uFFFF") {
        out_ << "\uFFFD";
        at += 2;
        continue;
      }
      switch (text[at]) {
      case '<': out_ << "&lt;"; break;
      case '>': out_ << "&gt;"; break;
      case '&': out_ << "&amp;"; break;
      default: out_ << text[at];
      }
    }
  }

  llvm::raw_ostream &out_;
};

} // namespace

void writeSvg(const std::vector<Scene> &scenes, View view, const Legend &legend,
              llvm::raw_ostream &out, const Job &job) {
  const double headingSpace = scenes.size() > 1 ? headingHeight : 0;

  Size page{std::max(legend.width(), headingSpace > 0 ? widestHeading : 0),
            Legend::height + 2 * margin};
  for (const Scene &scene : scenes) {
    page.width = std::max(page.width, scene.bounds.width());
    page.height += headingSpace + scene.bounds.height() + margin;
  }
  page.width += 2 * margin;

  out << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << number(page.width)
      << "\" height=\"" << number(page.height) << "\" viewBox=\"0 0 " << number(page.width) << ' '
      << number(page.height) << "\" font-family=\"" << fontFamily << ", Verdana, sans-serif\">\n";
  SvgCanvas canvas(out);
  canvas.box({0, 0, page.width, page.height}, {.fill = palette::background});
  legend.paint(canvas, {margin, margin});
  double top = Legend::height + 2 * margin;
  for (snapshot::Index index = 0; index < std::ssize(scenes); ++index) {
    job.report("Drawing", index, scenes.size());
    const Scene &scene = scenes[index];
    if (headingSpace > 0)
      canvas.label({page.width / 2, top + headingSpace / 2},
                   elided(titleOfGraph(*scene.snapshot, index), headingFont, widestHeading),
                   headingFont, palette::text, Align::Centre);
    top += headingSpace;
    out << "<g transform=\"translate(" << number(page.width / 2 - scene.bounds.centre().x) << ' '
        << number(top - scene.bounds.top) << ")\">\n";
    view.area = scene.bounds;
    paint(scene, view, canvas);
    out << "</g>\n";
    top += scene.bounds.height() + margin;
  }
  out << "</svg>\n";
}

} // namespace quantlens::drawing
