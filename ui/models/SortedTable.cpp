#include "ui/models/SortedTable.h"

#include "core/drawing/Heat.h"

#include <cmath>
#include <numeric>

namespace quantlens::ui {

void SortedTable::sort(int column, Qt::SortOrder order) {
  column_ = std::max(0, column);
  direction_ = order;
  reset([this] { return order_.size(); });
}

QVariant SortedTable::headerData(int section, Qt::Orientation orientation, int role) const {
  QVariant header = NodeTable::headerData(section, orientation, role);
  if (role == Qt::DisplayRole && orientation == Qt::Horizontal && section == column_)
    header = header.toString() + (direction_ == Qt::AscendingOrder ? " ▴" : " ▾");
  return header;
}

void SortedTable::reset(const std::function<size_t()> &fill) {
  beginResetModel();
  order_.resize(fill());
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<Key> keys;
  keys.reserve(order_.size());
  for (const size_t entry : order_) {
    const Key key = keyOf(entry, column_);
    const double *number = std::get_if<double>(&key);
    keys.push_back(number && std::isnan(*number) ? std::monostate() : key);
  }
  std::ranges::sort(order_, [&](size_t first, size_t second) {
    if (keys[first] == keys[second])
      return first < second;
    const bool isReversed =
        direction_ == Qt::DescendingOrder && keys[first].index() == keys[second].index();
    return isReversed ? keys[second] < keys[first] : keys[first] < keys[second];
  });
  endResetModel();
}

NodeTable::Cell SortedTable::heatCell(double sqnrDb) {
  const drawing::Colour heat = drawing::heatOf(sqnrDb);
  return {drawing::formatSqnr(sqnrDb), drawing::textOn(heat), heat};
}

} // namespace quantlens::ui
