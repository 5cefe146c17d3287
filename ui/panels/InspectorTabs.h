#pragma once

#include <QWidget>

class QTabWidget;

namespace quantlens::ui {

class RepairCommands;
class Workbench;

/// The two pages about the selection, Details and Error, above the controls that edit it.
class InspectorTabs : public QWidget {
public:
  InspectorTabs(Workbench &workbench, RepairCommands &repair);

  void showError();

private:
  /// The page turns with the colours of the graph.
  void followColouring();

  Workbench &workbench_;
  QTabWidget *tabs_;
  bool showsHeat_ = false;
};

} // namespace quantlens::ui
