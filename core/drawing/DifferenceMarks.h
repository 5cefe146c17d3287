#pragma once

#include "core/drawing/Scene.h"
#include "core/snapshot/Differences.h"

namespace quantlens::drawing {

/// How each card of one scene differs from the other side.
struct DifferenceMarks {
  /// `half` is that of the scene's side. Only the aspects in `shown` are marked.
  DifferenceMarks(const Scene &scene, const snapshot::Differences &differences,
                  const snapshot::Differences::Half &half, snapshot::Aspects shown);

  /// By item.
  std::vector<snapshot::Aspects> items;
};

Colour colourOf(snapshot::Aspect aspect);
/// That of the most telling one.
Colour colourOf(snapshot::Aspects aspects);
/// What its badge reads.
std::string_view signOf(snapshot::Aspect aspect);

/// The glow behind a card that differs; it is seen at any zoom.
void paintDifferenceHalo(Canvas &canvas, const Rect &card, snapshot::Aspects aspects, double zoom);
/// One for each aspect, along the card's upper edge.
void paintDifferenceBadges(Canvas &canvas, const Rect &card, snapshot::Aspects aspects);

} // namespace quantlens::drawing
