#pragma once

#include "core/snapshot/Tuning.h"
#include "ui/models/SortedTable.h"

namespace quantlens::ui {

class Picture;

/// Single ops and connected regions, by the output error that widening them recovers.
class SensitivityTable : public SortedTable {
public:
  SensitivityTable();

  /// `sensitivity` may be null. Its nodes are looked up in `picture`.
  void setSensitivity(std::shared_ptr<const snapshot::Sensitivity> sensitivity,
                      std::shared_ptr<const Picture> picture);
  const snapshot::RegionSensitivity &regionAt(int row) const { return *regions_[entryAt(row)]; }

  snapshot::NodeId nodeAt(int row) const override;
  std::vector<snapshot::NodeId> nodesAt(int row) const override;

protected:
  Key keyOf(size_t at, int column) const override;
  Cell cell(int row, int column) const override;

private:
  std::shared_ptr<const snapshot::Sensitivity> sensitivity_;
  std::shared_ptr<const Picture> picture_;
  std::vector<const snapshot::RegionSensitivity *> regions_;
};

} // namespace quantlens::ui
