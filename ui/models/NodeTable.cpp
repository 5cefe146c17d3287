#include "ui/models/NodeTable.h"

#include "core/report/Spreadsheet.h"
#include "ui/Strings.h"
#include "ui/Style.h"

namespace quantlens::ui {

std::vector<snapshot::NodeId> NodeTable::nodesAt(int row) const {
  const snapshot::NodeId node = nodeAt(row);
  return node == 0 ? std::vector<snapshot::NodeId>() : std::vector{node};
}

QString NodeTable::copyOf(int row, int column) const {
  const std::string text = cell(row, column).text;
  const bool isFigure = !tipOf(column).isEmpty();
  return toQt(isFigure ? text : report::asTextCell(text));
}

void NodeTable::describeColumns(int first, QStringList tips) {
  firstFigure_ = first;
  tips_ = std::move(tips);
}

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
  case Qt::TextAlignmentRole: return NodeTable::headerData(index.column(), Qt::Horizontal, role);
  default: return {};
  }
}

QVariant NodeTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal)
    return {};
  switch (role) {
  case Qt::DisplayRole: return headers_.value(section);
  case Qt::ToolTipRole: return tipOf(section);
  case Qt::TextAlignmentRole:
    return static_cast<int>(Qt::AlignVCenter |
                            (tipOf(section).isEmpty() ? Qt::AlignLeft : Qt::AlignRight));
  default: return {};
  }
}

} // namespace quantlens::ui
