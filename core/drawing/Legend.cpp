#include "core/drawing/Legend.h"

#include "core/drawing/Labels.h"
#include "core/drawing/Paint.h"
#include "core/snapshot/Describe.h"

#include <set>

namespace quantlens::drawing {

using namespace snapshot;

namespace {

constexpr Font font{11, false};
constexpr double swatchSpace = 19;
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
    entries_.push_back({wordFor(Change::Added), palette::added, signOf(Change::Added)});
  if (totals.retyped > 0)
    entries_.push_back({wordFor(Change::Retyped), palette::retyped, signOf(Change::Retyped)});
  if (totals.removed > 0)
    entries_.push_back({"removed", palette::removed, "−"});
}

double Legend::Entry::width() const {
  return swatchSpace + textWidth(name, font) + entryGap;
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
    const Point swatch{at.x + 7, at.y};
    if (entry.sign.empty())
      canvas.box(Rect::around(swatch, {11, 11}), {entry.colour, inkOf(entry.colour), 3, 0.6});
    else
      paintBadge(canvas, swatch, entry.sign, entry.colour);
    canvas.label({at.x + swatchSpace, at.y}, entry.name, font, palette::text);
    at.x += entry.width();
  }
}

} // namespace quantlens::drawing
