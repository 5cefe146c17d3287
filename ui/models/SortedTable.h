#pragma once

#include "ui/models/NodeTable.h"

#include <variant>

namespace quantlens::ui {

/// A table of figures that sorts its own rows. A proxy would format every cell to do that.
class SortedTable : public NodeTable {
public:
  using NodeTable::NodeTable;

  void sort(int column, Qt::SortOrder order) override;
  /// The column that sorts has an arrow.
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
  /// Rows without a figure come last in either order.
  using Key = std::variant<double, std::string_view, std::monostate>;

  /// Calls `fill`, which returns the number of entries, and sorts them as before.
  void reset(const std::function<size_t()> &fill);
  size_t entryAt(int row) const { return order_[row]; }
  virtual Key keyOf(size_t entry, int column) const = 0;
  size_t size() const override { return order_.size(); }

  static Cell heatCell(double sqnrDb);

private:
  std::vector<size_t> order_;
  int column_ = 0;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
};

} // namespace quantlens::ui
