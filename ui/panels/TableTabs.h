#pragma once

#include <QTabWidget>

class QTableView;

namespace quantlens::ui {

class IrModel;
class StepTable;
class Workbench;
struct Document;

/// The tabs below the graph: Chains, Changes, Propagation, IR and Log.
class TableTabs : public QTabWidget {
public:
  explicit TableTabs(Workbench &workbench);

protected:
  void showEvent(QShowEvent *event) override;

private:
  void addTable(const QString &title, StepTable *table, const QString &emptyText);
  void addPropagation();
  void addIr();
  /// The IR is slow to print, so it is asked for only while it can be seen.
  void requestIrIfShown();

  Workbench &workbench_;
  IrModel *ir_;
  QTableView *irView_ = nullptr;
};

} // namespace quantlens::ui
