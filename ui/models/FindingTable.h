#pragma once

#include "core/snapshot/Findings.h"
#include "ui/models/NodeTable.h"

class QIcon;

namespace quantlens::ui {

QIcon iconOf(snapshot::Severity severity);

/// The findings, then the checks that could not run.
class FindingTable : public NodeTable {
public:
  FindingTable() : NodeTable({"Finding", "Where"}) {}

  /// `findings` may be null.
  void setFindings(std::shared_ptr<const snapshot::Findings> findings);
  /// Each row is one or the other.
  const snapshot::Finding *findingAt(int row) const;
  const snapshot::Findings::Skipped *skippedAt(int row) const;

  snapshot::NodeId nodeAt(int row) const override;
  bool isAbout(int row, snapshot::NodeId node) const override;
  QVariant data(const QModelIndex &index, int role) const override;

protected:
  size_t size() const override;
  Cell cell(int row, int column) const override;

private:
  std::shared_ptr<const snapshot::Findings> findings_;
};

} // namespace quantlens::ui
