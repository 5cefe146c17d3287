#include "ui/models/NodeTable.h"

#include "ui/Strings.h"
#include "ui/Style.h"

namespace quantlens::ui {

int NodeTable::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(size());
}

int NodeTable::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(headers_.size());
}

QVariant NodeTable::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const auto content = [&] { return cell(index.row(), index.column()); };
  const auto colour = [](std::optional<drawing::Colour> value) {
    return value ? QVariant(toQColor(*value)) : QVariant();
  };
  switch (role) {
  case Qt::DisplayRole: return toQt(content().text);
  case Qt::ToolTipRole: return plainToolTip(toQt(content().text));
  case Qt::ForegroundRole: return colour(content().ink);
  case Qt::BackgroundRole: return colour(content().fill);
  default: return {};
  }
}

QVariant NodeTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
    return {};
  return headers_.value(section);
}

} // namespace quantlens::ui
