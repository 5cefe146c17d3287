#pragma once

#include <QTabWidget>

class QAction;
class QTableView;

namespace quantlens::ui {

class IrModel;
class RepairCommands;
class StepTable;
class Workbench;
struct Document;

/// The tabs below the graph: first those about the model's quality, then those about the step.
class TableTabs : public QTabWidget {
public:
  TableTabs(Workbench &workbench, RepairCommands &repair, QAction *exportReport);

protected:
  void showEvent(QShowEvent *event) override;

private:
  void addTable(const QString &title, StepTable *table, const QString &emptyText);
  void addFindings(RepairCommands &repair);
  void addPropagation();
  void addIr();
  /// The IR is slow to print, so it is asked for only while it can be seen.
  void requestIrIfShown();

  Workbench &workbench_;
  IrModel *ir_;
  QTableView *irView_ = nullptr;
};

} // namespace quantlens::ui
