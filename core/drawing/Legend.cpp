#include "core/drawing/Legend.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/drawing/Marks.h"
#include "core/snapshot/Describe.h"

#include <set>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr Font font{11, false};
constexpr double swatchGap = 5;
constexpr double entryGap = 14;

} // namespace

Legend::Legend(const Snapshot &snapshot) {
  std::set<Precision> precisions;
  for (const Graph &graph : snapshot.graphs) {
    for (const Node &node : graph.nodes)
      precisions.insert(node.precision);
    for (const Tensor &tensor : graph.tensors)
      if (tensor.producer != none || tensor.precision != Precision::Other)
        precisions.insert(tensor.precision);
  }
  for (const Precision precision : precisions)
    entries_.push_back({nameOf(precision), colourOf(precision)});
  const Totals &totals = snapshot.totals;
  if (totals.chains > 0)
    entries_.push_back({"chain", palette::chain});
  if (totals.added > 0)
    entries_.push_back(
        {wordFor(Change::Added), palette::added, Swatch::Badge, signOf(Change::Added)});
  if (totals.retyped > 0)
    entries_.push_back(
        {wordFor(Change::Retyped), palette::retyped, Swatch::Badge, signOf(Change::Retyped)});
  if (totals.removed > 0)
    entries_.push_back({"removed", palette::removed, Swatch::Badge, "−"});
}

Legend Legend::ofStates() {
  using enum PortState;
  Legend legend;
  for (const PortState state :
       {Empty, Propagated, Immutable, RequantizeOnInput, RequantizeOnOutput})
    legend.entries_.push_back({nameOf(state), colourOf(state), Swatch::Badge, signOf(state)});
  return legend;
}

Legend Legend::ofErrors(bool isFromRandomInputs) {
  Legend legend;
  legend.entries_.push_back(
      {.name = isFromRandomInputs ? "Local SQNR on random inputs" : "Local SQNR",
       .swatch = Swatch::None});
  for (const HeatBand &band : heatBands)
    legend.entries_.push_back({band.name, band.colour});
  legend.entries_.push_back({"not measured", palette::unmeasured});
  return legend;
}

void Legend::addPointer(std::string_view name) {
  entries_.push_back({.name = name, .swatch = Swatch::Pointer});
}

void Legend::addHalo() {
  entries_.push_back({.name = "touched", .swatch = Swatch::Halo});
}

double Legend::Entry::indent() const {
  return swatch == Swatch::None ? 0 : badgeWidth(sign) + swatchGap;
}

double Legend::Entry::width() const {
  return indent() + textWidth(name, font) + entryGap;
}

double Legend::width() const {
  double width = 0;
  for (const Entry &entry : entries_)
    width += entry.width();
  return width;
}

void Legend::paint(Canvas &canvas, Point topLeft) const {
  Point at{topLeft.x, topLeft.y + height / 2};
  for (const Entry &entry : entries_) {
    const Point swatch{at.x + badgeWidth(entry.sign) / 2, at.y};
    const Rect square = Rect::around(swatch, {11, 11});
    switch (entry.swatch) {
    case Swatch::None: break;
    case Swatch::Square: canvas.box(square, {entry.colour, inkOf(entry.colour), 3, 0.6}); break;
    case Swatch::Badge: paintBadge(canvas, swatch, entry.sign, entry.colour); break;
    case Swatch::Halo: paintHalo(canvas, square.grown(1), 4); break;
    case Swatch::Pointer: paintPointer(canvas, {square.right, swatch.y}, 10); break;
    }
    canvas.label({at.x + entry.indent(), at.y}, entry.name, font, palette::text);
    at.x += entry.width();
  }
}

} // namespace quantlens::drawing
