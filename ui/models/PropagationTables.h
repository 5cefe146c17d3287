#pragma once

#include "ui/models/StepTables.h"

namespace quantlens::ui {

/// The op that propagation just handled, then those that wait, the next one first.
class WorklistTable : public StepTable {
public:
  WorklistTable() : StepTable({"Worklist"}) {}

  snapshot::NodeId nodeAt(int row) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
  std::vector<Row> rowsOf(const Document &document) const override;
  Cell cell(int row, int column) const override;
};

/// The operands and results that take part in propagation.
class PortTable : public StepTable {
public:
  PortTable() : StepTable({"Op", "Port", "State", "Rule", "Type"}) {}

  snapshot::NodeId nodeAt(int row) const override { return portAt(row).node; }
  /// The first port that the last worklist item changed, else the first of its op; -1 if neither.
  int rowOfInterest() const;

protected:
  std::vector<Row> rowsOf(const Document &document) const override;
  Cell cell(int row, int column) const override;

private:
  const snapshot::PropagationPort &portAt(int row) const;
};

} // namespace quantlens::ui
