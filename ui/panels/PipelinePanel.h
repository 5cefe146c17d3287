#pragma once

#include <QWidget>

class QAction;
class QBoxLayout;
class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QListView;

namespace quantlens::ui {

class Commands;
class StepModel;
class Workbench;

/// The steps, and what they are run with: the samples and the recipe.
class PipelinePanel : public QWidget {
public:
  /// `replay` is the action that enters the current step again.
  PipelinePanel(Workbench &workbench, Commands &commands, QAction *replay);

private:
  void addSteps(QBoxLayout &layout, Commands &commands);
  void addRecipe(QBoxLayout &layout);
  void showDocument();
  void submitRecipe();

  Workbench &workbench_;
  StepModel *model_;
  QListView *steps_;
  QWidget *importOptions_;
  QLabel *samples_;
  QFormLayout *recipe_;
  QComboBox *io_;
  QComboBox *signature_;
  QCheckBox *perTensor_;
};

} // namespace quantlens::ui
