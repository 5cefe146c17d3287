#pragma once

#include <QFrame>

class QAction;
class QLabel;
class QToolButton;

namespace quantlens::ui {

class DebugCommands;
class StepSlider;
class Workbench;

/// Says where in a step the document is, and moves about in it. Hidden outside a step.
class StepBar : public QFrame {
public:
  /// `finish` is the action that goes to the step's end.
  StepBar(Workbench &workbench, const DebugCommands &commands, QAction *finish);

private:
  void showPlace();
  /// The words follow the slider, and so need not wait for a replay.
  void describeSlider();

  Workbench &workbench_;
  QLabel *place_;
  QLabel *rule_;
  StepSlider *slider_;
  QToolButton *toPropagation_;
};

} // namespace quantlens::ui
