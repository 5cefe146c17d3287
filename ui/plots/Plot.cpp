#include "ui/plots/Plot.h"

#include "core/drawing/Ticks.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace quantlens::ui {

using namespace drawing;

namespace {

constexpr double lineHeight = 16;

Plot::Axis withExtent(Plot::Axis axis) {
  if (!std::isfinite(axis.max - axis.min))
    axis.min = axis.max = 0;
  if (axis.max <= axis.min) {
    const double half = axis.min == 0 ? 1 : std::abs(axis.min) / 2;
    axis.max = axis.min + half;
    axis.min -= half;
  }
  return axis;
}

std::vector<double> ticksOf(const Plot::Axis &axis, double room) {
  const int most = std::max(2, static_cast<int>(room));
  const int least = axis.kind == Plot::Axis::Kind::Numbers ? 0 : 1;
  std::vector<double> ticks = ticksBetween(axis.min, axis.max, most, least);
  // One tick alone tells no scale.
  return ticks.size() > 1 ? ticks : ticksBetween(axis.min, axis.max, 2 * most, least);
}

QString labelOf(const Plot::Axis &axis, double tick) {
  if (axis.kind == Plot::Axis::Kind::LogOfShare)
    return toQt(formatNumber(std::pow(10, tick + 2))) + "%";
  return toQt(formatNumber(tick + 0.0, 5));
}

} // namespace

Plot::Plot(const QString &name) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setMinimumSize(160, 110);
  QFont small = font();
  small.setPixelSize(10);
  setFont(small);
}

void Plot::setAxes(const Axis &x, const Axis &y) {
  x_ = withExtent(x);
  y_ = withExtent(y);
  update();
}

void Plot::setEmptyText(const QString &text) {
  emptyText_ = text;
  update();
}

Plot::Axis Plot::around(double min, double max, double margin, const QString &title) {
  return {min - margin * (max - min), max + margin * (max - min), title};
}

QRectF Plot::frame() const {
  return QRectF(rect()).adjusted(44, lineHeight + 6, -12,
                                 (x_.title.isEmpty() ? -1 : -2) * lineHeight);
}

QPointF Plot::toScreen(double x, double y) const {
  const auto shareOf = [](const Axis &axis, double value) {
    // What lies beyond an axis stands at its end.
    return std::isnan(value) ? 0 : std::clamp((value - axis.min) / (axis.max - axis.min), 0.0, 1.0);
  };
  const QRectF area = frame();
  return {area.left() + shareOf(x_, x) * area.width(),
          area.bottom() - shareOf(y_, y) * area.height()};
}

double Plot::xAt(QPointF position) const {
  return std::lerp(x_.min, x_.max, (position.x() - frame().left()) / frame().width());
}

int Plot::nearest(QPointF position, size_t count, const std::function<QPointF(size_t)> &placeOf) {
  int best = -1;
  double reach = 14;
  for (size_t at = 0; at < count; ++at)
    if (const double distance = QLineF(position, placeOf(at)).length(); distance < reach) {
      reach = distance;
      best = static_cast<int>(at);
    }
  return best;
}

bool Plot::event(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto *help = static_cast<QHelpEvent *>(event);
  QToolTip::showText(help->globalPos(), plainToolTip(tipAt(help->pos())), this);
  return true;
}

void Plot::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  painter.fillRect(rect(), toQColor(palette::paper));
  if (!emptyText_.isEmpty()) {
    painter.setFont(QFont());
    painter.setPen(toQColor(palette::faintText));
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
    return;
  }
  painter.setOpacity(isEnabled() ? 1 : 0.4);
  paintAxes(painter);
  painter.setRenderHint(QPainter::Antialiasing);
  paintKey(painter);
  paintData(painter);
}

void Plot::paintAxes(QPainter &painter) const {
  const QRectF area = frame();
  const QColor grid = toQColor(tint(palette::faintText, 0.13));
  const QColor rule = toQColor(tint(palette::faintText, 0.55));
  painter.setPen(toQColor(palette::faintText));
  for (const double tick : ticksOf(y_, area.height() / 18)) {
    const double y = std::round(toScreen(0, tick).y());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), grid);
    painter.drawText(QRectF(0, y - lineHeight / 2, area.left() - 4, lineHeight),
                     Qt::AlignRight | Qt::AlignVCenter, labelOf(y_, tick));
  }
  for (const double tick : ticksOf(x_, area.width() / 46)) {
    const double x = std::round(toScreen(tick, 0).x());
    painter.fillRect(QRectF(x, area.bottom(), 1, 4), rule);
    painter.drawText(QRectF(x - 40, area.bottom() + 2, 80, lineHeight), Qt::AlignCenter,
                     labelOf(x_, tick));
  }
  painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), rule);
  painter.drawText(QRectF(area.left(), area.bottom() + lineHeight, area.width(), lineHeight),
                   Qt::AlignCenter, x_.title);
  painter.drawText(QRectF(8, 0, width(), lineHeight), Qt::AlignVCenter, y_.title);
}

void Plot::paintKey(QPainter &painter) const {
  double right = frame().right();
  painter.setPen(toQColor(palette::text));
  for (auto entry = key_.rbegin(); entry != key_.rend(); ++entry) {
    const double left = right - fontMetrics().horizontalAdvance(entry->name);
    painter.drawText(QRectF(left, 0, width(), lineHeight), Qt::AlignVCenter, entry->name);
    const double height = entry->isLine ? 2 : 8;
    painter.fillRect(QRectF(left - 14, (lineHeight - height) / 2, 10, height),
                     toQColor(entry->colour));
    right = left - 24;
  }
}

} // namespace quantlens::ui
