#pragma once

#include <QStyledItemDelegate>

namespace quantlens::ui {

/// Paints a line of IR with its syntax in colour. Only the lines in view are ever looked at.
class IrDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override;
};

} // namespace quantlens::ui
