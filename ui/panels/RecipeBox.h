#pragma once

#include <QWidget>

class QAbstractButton;
class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QListView;
class QStringListModel;

namespace quantlens::ui {

class RepairCommands;
class Workbench;

/// The choices that the pipeline runs with, and the rules that edits have added.
class RecipeBox : public QWidget {
public:
  RecipeBox(Workbench &workbench, const RepairCommands &repair);

private:
  QComboBox *addChoice(const char *name, const QString &label, const QString &hint,
                       const QStringList &items);
  void showRecipe();
  void submit();
  void removeRules();

  Workbench &workbench_;
  const RepairCommands &repair_;
  QLabel *note_;
  QFormLayout *form_;
  QComboBox *mode_;
  QComboBox *weightBits_;
  QComboBox *io_;
  QComboBox *ranges_;
  QDoubleSpinBox *percentile_;
  QComboBox *signature_;
  QCheckBox *perTensor_;
  QWidget *ruleBox_;
  QLabel *ruleHeading_;
  QStringListModel *ruleTexts_;
  QListView *rules_;
  QAbstractButton *remove_;
};

} // namespace quantlens::ui
