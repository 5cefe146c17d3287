#pragma once

#include "core/drawing/Palette.h"
#include "core/snapshot/Snapshot.h"

#include <QAbstractTableModel>

#include <optional>

namespace quantlens::ui {

/// A table whose rows stand for nodes. Cells are formatted on demand.
class NodeTable : public QAbstractTableModel {
public:
  explicit NodeTable(QStringList headers) : headers_(std::move(headers)) {}

  /// 0 if the row leads nowhere.
  virtual snapshot::NodeId nodeAt(int row) const = 0;
  /// What choosing the row selects.
  virtual std::vector<snapshot::NodeId> nodesAt(int row) const;
  virtual bool isAbout(int row, snapshot::NodeId node) const { return nodeAt(row) == node; }

  /// A cell's text for the clipboard.
  virtual QString copyOf(int row, int column) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
  struct Cell {
    std::string text;
    std::optional<drawing::Colour> ink;
    std::optional<drawing::Colour> fill;
  };

  /// Gives the columns from `first` on a tooltip each, and aligns them as figures.
  void describeColumns(int first, QStringList tips);

  virtual size_t size() const = 0;
  virtual Cell cell(int row, int column) const = 0;

private:
  QString tipOf(int column) const { return tips_.value(column - firstFigure_); }

  QStringList headers_;
  int firstFigure_ = 0;
  QStringList tips_;
};

} // namespace quantlens::ui
