#include "ui/models/IrModel.h"

#include "ui/Strings.h"

namespace quantlens::ui {

using Kind = session::IrLine::Kind;

namespace {

/// A longer line, such as a signature with a thousand arguments, is slow to shape.
constexpr size_t longestShown = 2000;

} // namespace

void IrModel::setListing(std::shared_ptr<const session::IrListing> listing) {
  beginResetModel();
  listing_ = std::move(listing);
  endResetModel();
}

size_t IrModel::longestLine() const {
  size_t longest = 0;
  for (size_t row = 0; row < size(); ++row)
    longest = std::max(longest, (*listing_)[row].text.size());
  return std::min(longest, longestShown) + 8;
}

int IrModel::firstChangedRow() const {
  for (int row = 0; row < rowCount(); ++row)
    if ((*listing_)[row].kind != Kind::Same)
      return row;
  return -1;
}

QString IrModel::copyOf(int row, int /*column*/) const {
  return toQt((*listing_)[row].text);
}

bool IrModel::isAbout(int row, snapshot::NodeId node) const {
  return nodeAt(row) == node && (*listing_)[row].kind != Kind::Removed;
}

NodeTable::Cell IrModel::cell(int row, int /*column*/) const {
  using namespace drawing;
  const session::IrLine &line = (*listing_)[row];
  const std::string text =
      line.text.size() > longestShown ? line.text.substr(0, longestShown) + "…" : line.text;
  if (line.kind == Kind::Same)
    return {"  " + text};
  const bool isAdded = line.kind == Kind::Added;
  const Colour colour = isAdded ? palette::added : palette::removed;
  return {(isAdded ? "+ " : "− ") + text, inkOf(colour), tint(colour, 0.1)};
}

} // namespace quantlens::ui
