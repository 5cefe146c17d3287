#include "ui/plots/CostPlot.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/Comparison.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QPainter>

namespace quantlens::ui {

using namespace drawing;
using namespace snapshot;

namespace {

double widenedPercent(const Tuning::Point &point) {
  return 100 * (1 - point.int8MacShare);
}

} // namespace

void CostPlot::setCurve(const std::vector<Tuning::Point> &curve, std::optional<double> goalDb) {
  curve_ = curve;
  goalDb_ = goalDb;
  double widest = 0;
  double lowest = goalDb.value_or(highestSqnrDb);
  double highest = goalDb.value_or(-highestSqnrDb);
  for (const Tuning::Point &point : curve) {
    widest = std::max(widest, widenedPercent(point));
    lowest = std::min(lowest, point.sqnrDb);
    if (point.sqnrDb < highestSqnrDb)
      highest = std::max(highest, point.sqnrDb);
  }
  std::vector<KeyEntry> key{{"models", colourOf(Precision::Float32), true}};
  if (goalDb)
    key.push_back({"goal", palette::added, true});
  setKey(std::move(key));
  setAxes(
      around(0, widest > 0 ? widest : 1, 0.03, "% of the multiply-accumulates that are not int8"),
      around(lowest, highest, 0.12, "SQNR of the worst output, in dB"));
}

QPointF CostPlot::placeOf(size_t point) const {
  return toScreen(widenedPercent(curve_[point]), curve_[point].sqnrDb);
}

void CostPlot::paintData(QPainter &painter) const {
  if (goalDb_) {
    const double y = toScreen(0, *goalDb_).y();
    painter.setPen(QPen(toQColor(palette::added), 1.4, Qt::DashLine));
    painter.drawLine(QPointF(frame().left(), y), QPointF(frame().right(), y));
  }
  const QColor colour = toQColor(colourOf(Precision::Float32));
  painter.setPen(QPen(colour, 1.6));
  painter.setBrush(colour);
  for (size_t at = 0; at < curve_.size(); ++at) {
    if (at > 0)
      painter.drawLine(placeOf(at - 1), placeOf(at));
    painter.drawEllipse(placeOf(at), 2.5, 2.5);
  }
}

QString CostPlot::tipAt(QPointF position) const {
  const int at = nearest(position, curve_.size(), [&](size_t point) { return placeOf(point); });
  if (at < 0)
    return {};
  const Tuning::Point &point = curve_[at];
  return toQt(formatSqnr(point.sqnrDb) + " with " + formatShare(point.int8MacShare) + " in int8" +
              (point.title.empty() ? "" : "\nafter widening " + point.title));
}

} // namespace quantlens::ui
