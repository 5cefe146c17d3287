#include "ui/panels/StepDelegate.h"

#include "core/drawing/Heat.h"
#include "core/drawing/Labels.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/models/StepModel.h"

#include <QPainter>

namespace quantlens::ui {

using namespace drawing;

namespace {

constexpr int indent = 34;

void paintChanges(QPainter &painter, QRect line, const session::Step &step) {
  if (step.outputSqnrDb) {
    const QString error = toQt(formatSqnr(*step.outputSqnrDb));
    painter.setPen(toQColor(palette::text));
    painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, error);
    line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(error) - 6);
  }
  const auto write = [&](const QString &text, Colour colour) {
    painter.setPen(toQColor(colour));
    painter.drawText(line, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, line.width()));
    line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(text) + 10);
  };
  const auto count = [&](std::string_view sign, size_t number, Colour colour) {
    if (number > 0)
      write(toQt(sign) + QString("%L1").arg(number), colour);
  };
  const snapshot::Totals &totals = step.totals;
  if (!step.hasRun)
    write("not run yet", palette::faintText);
  else if (totals.added + totals.removed + totals.retyped == 0)
    write(step.pipeline.empty() ? "as in the file" : "no change", palette::faintText);
  count(signOf(snapshot::Change::Added), totals.added, palette::added);
  count("−", totals.removed, palette::removed);
  const QString retyped = QString("%L1 retyped").arg(totals.retyped);
  if (painter.fontMetrics().horizontalAdvance(retyped) > line.width())
    count(signOf(snapshot::Change::Retyped), totals.retyped, palette::retyped);
  else if (totals.retyped > 0)
    write(retyped, palette::retyped);
}

} // namespace

QSize StepDelegate::sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const {
  const int lines = 2 + static_cast<int>(model_.detailsAt(index.row()).size());
  return {indent, lines * (option.fontMetrics.height() + 2) + 14};
}

void StepDelegate::paintStop(QPainter &painter, const QRect &rect, double y, int row) const {
  const QColor reached = toQColor(colourOf(snapshot::Precision::Float32));
  const QColor ahead = toQColor(tint(palette::faintText, 0.35));
  const auto colourAt = [&](int step) { return step <= model_.currentRow() ? reached : ahead; };
  const QPointF stop(rect.left() + 19, y);
  if (row > 0)
    painter.fillRect(QRectF(stop.x() - 1, rect.top(), 2, stop.y() - rect.top()), colourAt(row));
  if (row + 1 < model_.rowCount())
    painter.fillRect(QRectF(stop.x() - 1, stop.y(), 2, rect.bottom() + 1 - stop.y()),
                     colourAt(row + 1));
  painter.setPen(QPen(colourAt(row), 2));
  painter.setBrush(model_.stepAt(row).hasRun ? colourAt(row) : toQColor(palette::paper));
  const double radius = row == model_.currentRow() ? 5.5 : 4;
  painter.drawEllipse(stop, radius, radius);
}

void StepDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option,
                         const QModelIndex &index) const {
  const session::Step &step = model_.stepAt(index.row());
  const bool isCurrent = index.row() == model_.currentRow();
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  if (isCurrent || option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_HasFocus)) {
    painter->setPen(Qt::NoPen);
    painter->setBrush(
        toQColor(tint(colourOf(snapshot::Precision::Float32), isCurrent ? 0.14 : 0.05)));
    painter->drawRoundedRect(option.rect.adjusted(6, 1, -6, -1), 6, 6);
  }

  QRect line = option.rect.adjusted(indent, 8, -14, 0);
  line.setHeight(option.fontMetrics.height());
  paintChanges(*painter, line.translated(0, line.height() + 2), step);
  paintStop(*painter, option.rect, line.center().y() + 1, index.row());
  QRect below = line.translated(0, line.height() + 2);
  painter->setPen(toQColor(inkOf(palette::touched)));
  for (const QString &detail : model_.detailsAt(index.row())) {
    below.translate(0, line.height() + 2);
    painter->drawText(below, Qt::AlignVCenter,
                      option.fontMetrics.elidedText(detail, Qt::ElideRight, below.width()));
  }
  if (step.hasRun) {
    const QString ops = toQt(formatCount(step.totals.ops, "op"));
    painter->setPen(toQColor(palette::faintText));
    painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, ops);
    line.setRight(line.right() - option.fontMetrics.horizontalAdvance(ops) - 6);
  }
  QFont font = option.font;
  font.setBold(isCurrent);
  painter->setFont(font);
  painter->setPen(toQColor(step.hasRun ? palette::text : palette::faintText));
  painter->drawText(line, Qt::AlignVCenter,
                    QFontMetrics(font).elidedText(toQt(step.title), Qt::ElideRight, line.width()));
  painter->restore();
}

} // namespace quantlens::ui
