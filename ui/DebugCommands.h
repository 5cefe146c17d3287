#pragma once

#include "core/snapshot/Snapshot.h"

#include <QObject>

class QAction;

namespace quantlens::ui {

class Commands;
class Workbench;

/// What the user can ask for within a step, and of the selected ops.
class DebugCommands : public QObject {
public:
  struct Actions {
    QAction *stepInto;
    QAction *smallStepBack;
    QAction *replay;
    QAction *goToPropagation;
    QAction *runUntilChanged;
    QAction *lift;
    QAction *inlineCalls;
  };

  DebugCommands(Workbench &workbench, Commands &commands, QWidget *window);

  const Actions &actions() const { return actions_; }

private:
  using NodeTest = bool (*)(const snapshot::Node &);

  void updateActions();
  void runUntilChanged();
  void askForFunctionName();
  void inlineCalls();
  /// The selected nodes that pass `test`, as a pass option lists them: "3,4".
  std::string selectedIds(NodeTest test) const;

  Workbench &workbench_;
  Commands &commands_;
  QWidget *window_;
  Actions actions_{};
};

} // namespace quantlens::ui
