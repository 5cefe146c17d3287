#pragma once

#include <QScrollArea>

class QAction;
class QBoxLayout;
class QLabel;
class QListView;

namespace quantlens::ui {

class Commands;
class RepairCommands;
class StepModel;
class Workbench;

/// The steps, and what they are run with: the samples and the recipe.
class PipelinePanel : public QScrollArea {
public:
  /// `replay` is the action that enters the current step again.
  PipelinePanel(Workbench &workbench, Commands &commands, const RepairCommands &repair,
                QAction *replay);

  QListView &steps() { return *steps_; }

private:
  void addSteps(QBoxLayout &layout, Commands &commands);
  void showDocument();

  Workbench &workbench_;
  StepModel *model_;
  QListView *steps_;
  QWidget *importOptions_;
  QLabel *samples_;
  QLabel *reference_;
  QWidget *recipe_;
};

} // namespace quantlens::ui
