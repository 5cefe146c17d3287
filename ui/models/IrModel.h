#pragma once

#include "core/session/IrListing.h"
#include "ui/models/NodeTable.h"

#include <memory>

namespace quantlens::ui {

/// One line of IR a row, with the diff's sign in front.
class IrModel : public NodeTable {
public:
  IrModel() : NodeTable({"IR"}) {}

  /// Null empties the table.
  void setListing(std::shared_ptr<const session::IrListing> listing);
  /// In characters.
  size_t longestLine() const;
  /// -1 if no line differs from the previous step.
  int firstChangedRow() const;

  snapshot::NodeId nodeAt(int row) const override { return (*listing_)[row].node; }
  /// The whole line, without its sign.
  QString copyOf(int row, int column) const override;
  bool isAbout(int row, snapshot::NodeId node) const override;

protected:
  size_t size() const override { return listing_ ? listing_->size() : 0; }
  Cell cell(int row, int column) const override;

private:
  std::shared_ptr<const session::IrListing> listing_;
};

} // namespace quantlens::ui
