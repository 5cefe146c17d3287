#include "core/drawing/FindingMarks.h"

#include "core/drawing/Heat.h"

namespace quantlens::drawing {

using snapshot::Severity;

FindingMarks::FindingMarks(const snapshot::Findings &findings) {
  // The most severe come first.
  for (const snapshot::Finding &finding : findings.found)
    if (finding.severity != Severity::Note)
      for (const snapshot::NodeId node : finding.nodes)
        byNode.try_emplace(node, finding.severity);
}

Colour colourOf(Severity severity) {
  switch (severity) {
  case Severity::Error: return palette::removed;
  case Severity::Warning: return palette::caution;
  case Severity::Note: break;
  }
  return palette::faintText;
}

void paintSeverity(Canvas &canvas, Point centre, double size, Severity severity) {
  const Colour colour = colourOf(severity);
  const Rect rect = Rect::around(centre, {size, size});
  const Font font{static_cast<int>(0.7 * size), true};
  if (severity == Severity::Warning) {
    const Rect wide = rect.grown(0.08 * size, 0);
    canvas.triangle({{{centre.x, wide.top}, {wide.left, wide.bottom}, {wide.right, wide.bottom}}},
                    colour);
    canvas.label({centre.x, centre.y + 0.14 * size}, "!", font, textOn(colour), Align::Centre);
  } else if (severity == Severity::Error) {
    canvas.box(rect, {.fill = colour, .radius = size / 2});
    canvas.label(centre, "!", font, palette::paper, Align::Centre);
  } else {
    canvas.box(rect.grown(-0.5), {palette::paper, colour, size / 2});
    canvas.label(centre, "i", font, colour, Align::Centre);
  }
}

} // namespace quantlens::drawing
