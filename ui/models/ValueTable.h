#pragma once

#include "core/snapshot/Weights.h"

#include <QAbstractTableModel>

#include <memory>

namespace quantlens::ui {

/// A constant's values: its last axis across, and all others down. A view's headers cost time and
/// memory for each row and column, so a large constant is shown one slice at a time.
class ValueTable : public QAbstractTableModel {
public:
  static constexpr int64_t longestSide = 10'000;

  using QAbstractTableModel::QAbstractTableModel;

  /// Null empties the table. Goes to the first slice.
  void setWeights(std::shared_ptr<const snapshot::Weights> weights);
  const std::shared_ptr<const snapshot::Weights> &weights() const { return weights_; }
  /// The stored values are also shown where there are no others.
  void showStored(bool isStored);
  const snapshot::Weights::Values &values() const;

  int sliceCount() const;
  int slice() const { return slice_; }
  void setSlice(int slice);
  /// Goes to the slice that holds a position such as "3, 0, 2"; axes left out count as 0. Returns
  /// an invalid index if the constant has no such position.
  QModelIndex reveal(const QString &position);

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  int64_t slicesAcross() const;
  int64_t firstRow() const { return slice_ / slicesAcross() * longestSide; }
  int64_t firstColumn() const { return slice_ % slicesAcross() * longestSide; }

  std::shared_ptr<const snapshot::Weights> weights_;
  bool isStored_ = false;
  /// Of the whole constant.
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int slice_ = 0;
};

} // namespace quantlens::ui
