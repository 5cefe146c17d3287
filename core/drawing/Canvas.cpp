#include "core/drawing/Canvas.h"

namespace quantlens::drawing {
namespace {

constexpr std::string_view ellipsis = "…";

bool continuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

/// In units of the font's size.
double advanceOf(char byte) {
  static const std::array<double, 256> advances = [] {
    std::array<double, 256> table{};
    std::fill(table.begin(), table.begin() + 0x80, 0.63);
    std::fill(table.begin() + 'A', table.begin() + 'Z' + 1, 0.71);
    std::fill(table.begin() + 0xc0, table.end(), 1.0);
    const auto set = [&](std::string_view letters, double advance) {
      for (const unsigned char letter : letters)
        table[letter] = advance;
    };
    set("ijlIJ .,:;'|/\\", 0.32);
    set("frt()[]-!", 0.4);
    set("_cszLFT", 0.56);
    set("DGHNOQ", 0.77);
    set("mwMW@%#&+<=>~^", 0.92);
    return table;
  }();
  return advances[static_cast<unsigned char>(byte)];
}

} // namespace

std::array<Point, 2> controlPoints(Point from, Point to) {
  const double pull = 0.7 * (to.y - from.y);
  return {{{from.x, from.y + pull}, {to.x, to.y - pull}}};
}

double textWidth(std::string_view text, Font font) {
  double width = 0;
  for (const char byte : text)
    width += advanceOf(byte);
  return width * font.pixels * (font.isBold ? 1.11 : 1.0);
}

std::string elided(std::string_view text, Font font, double width) {
  if (textWidth(text, font) <= width)
    return std::string(text);
  double room = width - textWidth(ellipsis, font);
  const auto takes = [&](size_t at) { return (room -= textWidth(text.substr(at, 1), font)) >= 0; };
  size_t head = 0;
  size_t tail = text.size();
  while (head + 1 < tail && takes(head) && takes(tail - 1)) {
    ++head;
    --tail;
  }
  while (head > 0 && continuesCharacter(text[head]))
    --head;
  while (tail < text.size() && continuesCharacter(text[tail]))
    ++tail;
  return std::string(text.substr(0, head)).append(ellipsis).append(text.substr(tail));
}

} // namespace quantlens::drawing
