#pragma once

#include <QObject>

class QAction;

namespace quantlens::ui {

class Commands;
class Workbench;

/// What the user can ask of the error analysis.
class MeasureCommands : public QObject {
public:
  struct Actions {
    QAction *compare;
    QAction *dropReference;
    QAction *randomInputs;
    QAction *exportReport;
  };

  MeasureCommands(Workbench &workbench, Commands &commands, QWidget *window);

  const Actions &actions() const { return actions_; }

private:
  void updateActions();
  void askForOtherModel();
  void askForReportPath();

  Workbench &workbench_;
  Commands &commands_;
  Actions actions_{};
};

} // namespace quantlens::ui
