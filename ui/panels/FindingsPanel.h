#pragma once

#include <QWidget>

class QLabel;

namespace quantlens::snapshot {
struct Findings;
}

namespace quantlens::ui {

class FindingDetails;
class FindingTable;
class RepairCommands;
class TablePanel;
class Workbench;

/// What the checks found, for the target that is chosen here, and how to repair it.
class FindingsPanel : public QWidget {
public:
  FindingsPanel(Workbench &workbench, RepairCommands &repair);

private:
  void showDiagnosis();
  void showRow(int row);

  Workbench &workbench_;
  std::shared_ptr<const snapshot::Findings> findings_;
  FindingTable *table_;
  TablePanel *view_;
  FindingDetails *details_;
  QLabel *counts_;
};

} // namespace quantlens::ui
