#include "ui/panels/IrDelegate.h"

#include "ui/Style.h"

#include <QPainter>
#include <QRegularExpression>
#include <QStyle>
#include <QTextLayout>
#include <QWidget>

namespace quantlens::ui {
using namespace drawing;
using snapshot::Precision;

namespace {

/// The groups of `tokens`, in order.
enum Token : uint8_t { Comment = 1, OpName, Text, Value, FloatType, IntegerType };

QList<QTextLayout::FormatRange> formatsOf(const QString &line) {
  static const QRegularExpression tokens(
      R"re((//.*)|((?<![!#\w.])(?:"[a-z_]+\.[\w.]+"(?=\()|[a-z_]+\.[a-zA-Z_][\w.]*|return\b)))re"
      R"re(|("(?:[^"\\]|\\.)*")|([%@][\w#]+)|((?<=[x<: ])b?f(?:16|32|64)\b))re"
      R"re(|(!quant\.\w+|(?<=[x<])(?:u|ui|i)(?:4|8|16)\b))re");
  QList<QTextLayout::FormatRange> ranges;
  for (const QRegularExpressionMatch &match : tokens.globalMatch(line)) {
    QTextCharFormat format;
    const auto ink = [&](Colour colour) { format.setForeground(toQColor(colour)); };
    switch (match.lastCapturedIndex()) {
    case OpName: format.setFontWeight(QFont::Bold); break;
    case Text: ink(inkOf(palette::touched)); break;
    case Value: ink(palette::retyped); break;
    case FloatType: ink(inkOf(colourOf(Precision::Float32))); break;
    case IntegerType: ink(inkOf(colourOf(Precision::Int8))); break;
    default: ink(palette::faintText);
    }
    ranges.append({static_cast<int>(match.capturedStart()),
                   static_cast<int>(match.capturedLength()), format});
  }
  return ranges;
}

} // namespace

void IrDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option,
                       const QModelIndex &index) const {
  QStyleOptionViewItem cell = option;
  initStyleOption(&cell, index);
  QTextLayout layout(std::exchange(cell.text, {}), cell.font);
  cell.widget->style()->drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);

  layout.setFormats(formatsOf(layout.text()));
  layout.beginLayout();
  const QTextLine line = layout.createLine();
  layout.endLayout();
  constexpr double indent = 10;
  painter->save();
  painter->setClipRect(cell.rect, Qt::IntersectClip);
  painter->setPen(cell.palette.text().color());
  layout.draw(painter, {cell.rect.left() + indent,
                        cell.rect.top() + std::floor((cell.rect.height() - line.height()) / 2)});
  painter->restore();
}

} // namespace quantlens::ui
