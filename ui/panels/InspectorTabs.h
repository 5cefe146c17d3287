#pragma once

#include <QWidget>

class QTabWidget;

namespace quantlens::ui {

class Commands;
class RepairCommands;
class Workbench;

/// The pages about the selection, Details, Error and Weights, above the controls that edit it.
class InspectorTabs : public QWidget {
public:
  InspectorTabs(Workbench &workbench, Commands &commands, RepairCommands &repair);

  void showError();

private:
  /// It comes up after an export, and gives way to the next selection or step.
  void addExportPage(Commands &commands);
  /// The page turns with the colours of the graph.
  void followColouring();

  Workbench &workbench_;
  QTabWidget *tabs_;
  bool showsHeat_ = false;
};

} // namespace quantlens::ui
