#include "ui/models/ValueTable.h"

#include "core/support/Elements.h"
#include "core/support/Text.h"
#include "ui/Strings.h"

#include <QRegularExpression>

namespace quantlens::ui {
using snapshot::Weights;

namespace {

int64_t slicesAlong(int64_t size) {
  return std::max<int64_t>(1, (size + ValueTable::longestSide - 1) / ValueTable::longestSide);
}

QString positionOf(int64_t offset, std::span<const int64_t> shape) {
  QStringList indices;
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis])
    indices.prepend(QString::number(offset % shape[axis]));
  return indices.join(",");
}

template <typename Number>
Number read(const Weights::Values &values, int64_t offset, ElementType type) {
  Number number{};
  convertElements(values.type, values.elements(offset, 1).data(), type, &number, 1);
  return number;
}

QString textAt(const Weights::Values &values, int64_t offset, int digits) {
  if (isFloat(values.type))
    return toQt(formatNumber(read<double>(values, offset, ElementType::Float64), digits));
  if (values.type == ElementType::Bool)
    return *values.elements(offset, 1).data() ? "true" : "false";
  return isSignedInteger(values.type)
             ? QString::number(read<int64_t>(values, offset, ElementType::Int64))
             : QString::number(read<uint64_t>(values, offset, ElementType::UInt64));
}

} // namespace

void ValueTable::setWeights(std::shared_ptr<const Weights> weights) {
  beginResetModel();
  weights_ = std::move(weights);
  rows_ = columns_ = slice_ = 0;
  if (weights_ && weights_->count > 0) {
    columns_ = weights_->shape.size() > 1 ? weights_->shape.back() : 1;
    rows_ = weights_->count / columns_;
  }
  endResetModel();
}

void ValueTable::showStored(bool isStored) {
  isStored_ = isStored;
  if (rows_ > 0)
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

const Weights::Values &ValueTable::values() const {
  return isStored_ || !weights_->real ? weights_->stored : *weights_->real;
}

int64_t ValueTable::slicesAcross() const {
  return slicesAlong(columns_);
}

int ValueTable::sliceCount() const {
  return static_cast<int>(slicesAlong(rows_) * slicesAcross());
}

void ValueTable::setSlice(int slice) {
  if (slice == slice_)
    return;
  beginResetModel();
  slice_ = slice;
  endResetModel();
}

QModelIndex ValueTable::reveal(const QString &position) {
  static const QRegularExpression separators(R"([\s,\[\]]+)");
  const QStringList indices = position.split(separators, Qt::SkipEmptyParts);
  if (rows_ == 0 || indices.size() > std::ssize(weights_->shape))
    return {};
  int64_t offset = 0;
  for (qsizetype axis = 0; axis < std::ssize(weights_->shape); ++axis) {
    bool isNumber = false;
    const int64_t at = indices.value(axis, "0").toLongLong(&isNumber);
    if (!isNumber || at < 0 || at >= weights_->shape[axis])
      return {};
    offset = offset * weights_->shape[axis] + at;
  }
  const int64_t row = offset / columns_;
  const int64_t column = offset % columns_;
  setSlice(static_cast<int>(row / longestSide * slicesAcross() + column / longestSide));
  return index(static_cast<int>(row % longestSide), static_cast<int>(column % longestSide));
}

int ValueTable::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(longestSide, rows_ - firstRow()));
}

int ValueTable::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min(longestSide, columns_ - firstColumn()));
}

QVariant ValueTable::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const int64_t offset = (firstRow() + index.row()) * columns_ + firstColumn() + index.column();
  if (!weights_->texts.empty()) {
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
      return {};
    constexpr size_t longestShown = 1000;
    const QString text = toQt(weights_->texts[offset].substr(0, longestShown));
    return role == Qt::ToolTipRole ? plainToolTip(text) : text;
  }
  // Enough to tell any two float32 values apart.
  constexpr int allDigits = 9;
  switch (role) {
  case Qt::DisplayRole: return textAt(values(), offset, 4);
  case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  case Qt::ToolTipRole:
    return QString("[%1]\nstored %2")
               .arg(positionOf(offset, weights_->shape),
                    textAt(weights_->stored, offset, allDigits)) +
           (weights_->real ? "\nreal " + textAt(*weights_->real, offset, allDigits) : "");
  default: return {};
  }
}

QVariant ValueTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole)
    return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole || rows_ == 0)
    return {};
  const std::span<const int64_t> shape = weights_->shape;
  const bool hasColumns = shape.size() > 1;
  if (orientation == Qt::Horizontal)
    return hasColumns ? QString::number(firstColumn() + section) : "value";
  return positionOf(firstRow() + section, shape.first(shape.size() - (hasColumns ? 1 : 0)));
}

} // namespace quantlens::ui
