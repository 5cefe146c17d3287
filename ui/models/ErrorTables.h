#pragma once

#include "core/drawing/ErrorMap.h"
#include "ui/models/SortedTable.h"

namespace quantlens::ui {

/// A table of the layers of a comparison, or of their parts.
class ErrorTable : public SortedTable {
public:
  /// The SQNR by which it is sorted at first.
  static constexpr int sqnrColumn = 1;

  using SortedTable::SortedTable;

  /// `errors` may be null.
  void setErrors(std::shared_ptr<const drawing::ErrorMap> errors);
  snapshot::NodeId nodeAt(int row) const override { return entries_[entryAt(row)].layer->node; }

protected:
  struct Entry {
    const snapshot::LayerError *layer;
    /// One of its slices or weights; `none` for the whole.
    snapshot::Index part = snapshot::none;
  };

  virtual void addEntries(const snapshot::LayerError &layer, std::vector<Entry> &entries) const = 0;
  const Entry &entry(size_t at) const { return entries_[at]; }

private:
  std::shared_ptr<const drawing::ErrorMap> errors_;
  std::vector<Entry> entries_;
};

/// Each layer, and each slice of a concatenation.
class LayerTable : public ErrorTable {
public:
  LayerTable();

protected:
  void addEntries(const snapshot::LayerError &layer, std::vector<Entry> &entries) const override;
  Key keyOf(size_t at, int column) const override;
  Cell cell(int row, int column) const override;
};

/// Each constant operand.
class WeightTable : public ErrorTable {
public:
  WeightTable();

protected:
  void addEntries(const snapshot::LayerError &layer, std::vector<Entry> &entries) const override;
  Key keyOf(size_t at, int column) const override;
  Cell cell(int row, int column) const override;
};

} // namespace quantlens::ui
