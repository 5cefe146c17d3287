#pragma once

#include <QTableView>

namespace quantlens::ui {

class NodeTable;
class Workbench;

/// Shows a NodeTable and keeps its current row and the shared selection in step.
class TablePanel : public QTableView {
public:
  /// Takes ownership of `table`. `emptyText` is shown while it has no rows.
  TablePanel(Workbench &workbench, const QString &name, NodeTable *table, QString emptyText);

  void setEmptyText(const QString &text);
  /// Lets a click on a header sort the rows, and sorts them now.
  void sortBy(int column, Qt::SortOrder order);
  void scrollTo(const QModelIndex &index, ScrollHint hint) override;

protected:
  /// Copy takes the whole row, with tabs between its cells.
  void keyPressEvent(QKeyEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void showEvent(QShowEvent *event) override;
  void currentChanged(const QModelIndex &current, const QModelIndex &previous) override;

private:
  void choose(const QModelIndex &index);
  void followSelection();

  Workbench &workbench_;
  NodeTable &table_;
  QString emptyText_;
  /// Set while one side passes a change to the other, which must not pass it back.
  bool isSyncing_ = false;
};

} // namespace quantlens::ui
