#pragma once

#include <QStyledItemDelegate>

namespace quantlens::ui {

class StepModel;

/// Paints a step as a stop on a line, with its op count and what it changed.
class StepDelegate : public QStyledItemDelegate {
public:
  StepDelegate(const StepModel &model, QObject *parent)
      : QStyledItemDelegate(parent), model_(model) {}

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override;
  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override;

private:
  void paintStop(QPainter &painter, const QRect &rect, double y, int row) const;

  const StepModel &model_;
};

} // namespace quantlens::ui
