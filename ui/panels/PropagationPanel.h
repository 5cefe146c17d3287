#pragma once

#include <QSplitter>

namespace quantlens::ui {

class PortTable;
class TablePanel;
class Workbench;
class WorklistTable;

/// The worklist beside the table of ports.
class PropagationPanel : public QSplitter {
public:
  explicit PropagationPanel(Workbench &workbench);

protected:
  void showEvent(QShowEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;

private:
  /// A selected op's rows would otherwise hold the tables while propagation moves on.
  void scrollToCurrentItem();

  WorklistTable *worklist_;
  PortTable *ports_;
  TablePanel *worklistView_;
  TablePanel *portView_;
};

} // namespace quantlens::ui
