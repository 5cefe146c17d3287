#include "ui/plots/HistogramPlot.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/Describe.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace quantlens::ui {

using namespace drawing;
using namespace snapshot;
using quant::Range;

namespace {

double edgeOf(const Histogram &histogram, size_t bin) {
  return std::lerp(histogram.range.min, histogram.range.max,
                   static_cast<double>(bin) / static_cast<double>(histogram.shares.size()));
}

double shareOutside(const Histogram &histogram, Range range) {
  double share = 0;
  for (size_t bin = 0; bin < histogram.shares.size(); ++bin)
    if (edgeOf(histogram, bin + 1) < range.min || edgeOf(histogram, bin) > range.max)
      share += histogram.shares[bin];
  return share;
}

} // namespace

HistogramPlot::HistogramPlot(std::function<void(Range)> onRangeDragged)
    : Plot("Histogram"), onRangeDragged_(std::move(onRangeDragged)) {
  setKey({{"float", tint(colourOf(Precision::Float32), 0.45)},
          {"quantized", colourOf(Precision::Int8), true}});
}

void HistogramPlot::setLayer(const LayerError &layer) {
  reference_ = layer.referenceHistogram;
  quantized_ = layer.quantizedHistogram;
  dragged_ = nullptr;
  clip_.reset();
  if (layer.params && layer.params->scales.size() == 1 && !layer.params->zeroPoints.empty()) {
    clip_ = layer.params->range();
    isSymmetric_ = layer.params->storage.bits > 8;
  }
  fitAxes();
}

void HistogramPlot::setValues(const Histogram &values) {
  reference_ = values;
  // Values that are all equal would have no width.
  if (Range &range = reference_.range; range.min == range.max) {
    const double half = range.min == 0 ? 1 : std::abs(range.min) / 2;
    range = {range.min - half, range.max + half};
    reference_.shares = {0, 0, 0, 0, values.shares.front(), 0, 0, 0, 0};
  }
  setKey({});
  fitAxes();
}

void HistogramPlot::fitAxes() {
  // On a linear axis, the rare values that decide a range would not show.
  double rarest = 0.01;
  for (const double share : reference_.shares)
    if (share > 0)
      rarest = std::min(rarest, share);
  setAxes(around(reference_.range.min, reference_.range.max, 0.08),
          {std::max(-5.5, std::log10(rarest) - 0.5), 0, "share", Axis::Kind::LogOfShare});
}

QPolygonF HistogramPlot::outlineOf(const Histogram &histogram) const {
  QPolygonF outline{toScreen(histogram.range.min, yAxis().min)};
  for (size_t bin = 0; bin < histogram.shares.size(); ++bin) {
    const double share = histogram.shares[bin];
    const double height = share > 0 ? std::max(std::log10(share), yAxis().min + 0.15) : yAxis().min;
    outline << toScreen(edgeOf(histogram, bin), height)
            << toScreen(edgeOf(histogram, bin + 1), height);
  }
  return outline << toScreen(histogram.range.max, yAxis().min);
}

void HistogramPlot::paintData(QPainter &painter) const {
  painter.setPen(Qt::NoPen);
  painter.setBrush(toQColor(tint(colourOf(Precision::Float32), 0.45)));
  painter.drawPolygon(outlineOf(reference_));
  painter.setPen(QPen(toQColor(colourOf(Precision::Int8)), 1));
  if (!quantized_.shares.empty())
    painter.drawPolyline(outlineOf(quantized_));
  if (clip_)
    paintClip(painter);
}

void HistogramPlot::paintClip(QPainter &painter) const {
  const QRectF area = frame();
  const QColor ink = toQColor(palette::text);
  QColor shade = ink;
  shade.setAlpha(22);
  for (const auto &[end, edge] :
       {std::pair(clip_->min, area.left()), std::pair(clip_->max, area.right())}) {
    const double x = toScreen(end, 0).x();
    painter.fillRect(QRectF(QPointF(edge, area.top()), QPointF(x, area.bottom())).normalized(),
                     shade);
    // Dashed, as the fullest bins are often those at the ends.
    painter.setPen(QPen(ink, 1, Qt::DashLine));
    painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()));
    painter.setPen(QPen(ink, 1.2));
    painter.setBrush(toQColor(palette::paper));
    painter.drawRoundedRect(QRectF(x - 3.5, area.top() - 6, 7, 13), 2.5, 2.5);
  }
  if (!dragged_)
    return;
  const QString text =
      toQt(describe(*clip_) + "\nclips " + formatShare(shareOutside(reference_, *clip_)));
  const QRectF box = painter.boundingRect(area.adjusted(0, 4, 0, 0), Qt::AlignHCenter, text);
  painter.drawRoundedRect(box.adjusted(-5, -2, 5, 2), 3, 3);
  painter.drawText(box, Qt::AlignHCenter, text);
}

HistogramPlot::End HistogramPlot::handleAt(QPointF position) const {
  if (!clip_)
    return nullptr;
  const double low = toScreen(clip_->min, 0).x();
  const double high = toScreen(clip_->max, 0).x();
  const bool isHigh = position.x() >= (low + high) / 2;
  if (std::abs(position.x() - (isHigh ? high : low)) > 8)
    return nullptr;
  return isHigh ? &Range::max : &Range::min;
}

QString HistogramPlot::tipAt(QPointF position) const {
  if (handleAt(position))
    return toQt("The range, " + describe(*clip_) + ". Drag to change it.");
  const double x = xAt(position);
  for (size_t bin = 0; bin < reference_.shares.size(); ++bin)
    if (const Range range{edgeOf(reference_, bin), edgeOf(reference_, bin + 1)};
        range.min <= x && x < range.max)
      return toQt(describe(range) + "\n" +
                  (bin < quantized_.shares.size()
                       ? "float " + formatShare(reference_.shares[bin]) + ", quantized " +
                             formatShare(quantized_.shares[bin])
                       : formatShare(reference_.shares[bin])));
  return {};
}

void HistogramPlot::mousePressEvent(QMouseEvent *event) {
  if (event->button() != Qt::LeftButton)
    return;
  dragged_ = handleAt(event->position());
  grip_ = event->position();
  update();
}

void HistogramPlot::mouseMoveEvent(QMouseEvent *event) {
  if (!dragged_) {
    setCursor(handleAt(event->position()) ? Qt::SplitHCursor : Qt::ArrowCursor);
    return;
  }
  // A hand that only clicks moves a little too.
  if (grip_ && std::abs(event->position().x() - grip_->x()) < 3)
    return;
  grip_.reset();
  Range range = *clip_;
  // Zero must stay in range.
  const double x = xAt(event->position());
  range.*dragged_ = dragged_ == &Range::max ? std::max(0.0, x) : std::min(0.0, x);
  if (isSymmetric_)
    range = {-std::abs(range.*dragged_), std::abs(range.*dragged_)};
  if (range.min < range.max)
    clip_ = range;
  update();
}

void HistogramPlot::mouseReleaseEvent(QMouseEvent *event) {
  if (event->button() != Qt::LeftButton)
    return;
  update();
  if (std::exchange(dragged_, nullptr) && !grip_)
    onRangeDragged_(*clip_);
}

} // namespace quantlens::ui
