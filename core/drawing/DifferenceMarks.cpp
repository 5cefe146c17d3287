#include "core/drawing/DifferenceMarks.h"

#include "core/drawing/Marks.h"

namespace quantlens::drawing {

using namespace snapshot;

DifferenceMarks::DifferenceMarks(const Scene &scene, const Differences &differences,
                                 const Differences::Half &half, Aspects shown)
    : items(scene.items.size()) {
  for (Index node = 0; node < std::ssize(scene.graph->nodes); ++node)
    if (const auto at = half.differenceAt(scene.graph->nodes[node].id); at && scene.shows(node))
      items[scene.itemOfNode[node]] |= differences.all()[*at].aspects & shown;
}

Colour colourOf(Aspect aspect) {
  switch (aspect) {
  case Aspect::OnlyLeft: return palette::removed;
  case Aspect::OnlyRight: return palette::added;
  case Aspect::Type: return palette::retyped;
  case Aspect::Scale: return palette::accent;
  case Aspect::Weights: return palette::touched;
  case Aspect::Shape:
  case Aspect::Options:
  case Aspect::Inputs: break;
  }
  return palette::caution;
}

Colour colourOf(Aspects aspects) {
  using enum Aspect;
  // After quantizing every op has another type, so that says least.
  for (const Aspect aspect : {OnlyLeft, OnlyRight, Inputs, Shape, Options, Weights, Scale})
    if (aspects[static_cast<size_t>(aspect)])
      return colourOf(aspect);
  return colourOf(Type);
}

std::string_view signOf(Aspect aspect) {
  constexpr std::array<std::string_view, aspectCount> signs = {"−", "+", "T", "S",
                                                               "D", "O", "W", "I"};
  return signs[static_cast<size_t>(aspect)];
}

void paintDifferenceHalo(Canvas &canvas, const Rect &card, Aspects aspects, double zoom) {
  // From afar there are thousands, and round corners are slow.
  const bool isNear = zoom > 0.2;
  const Colour colour = colourOf(aspects);
  canvas.box(card.grown(std::max(6.0, 4 / zoom), std::max(4.0, 1 / zoom)),
             isNear ? BoxStyle{tint(colour, 0.25), tint(colour, 0.7), 10}
                    : BoxStyle{tint(colour, 0.6)});
}

void paintDifferenceBadges(Canvas &canvas, const Rect &card, Aspects aspects) {
  double x = card.left;
  for (size_t index = 0; index < aspectCount; ++index) {
    if (!aspects[index])
      continue;
    const auto aspect = static_cast<Aspect>(index);
    paintBadge(canvas, {x, card.top - 3}, signOf(aspect), colourOf(aspect));
    x += badgeWidth(signOf(aspect)) + 2;
  }
}

} // namespace quantlens::drawing
