#pragma once

#include "core/snapshot/Tuning.h"

#include <QDialog>

class QAbstractButton;
class QDoubleSpinBox;
class QLabel;
class QProgressBar;
class QPushButton;

namespace quantlens::ui {

class CostPlot;
class Workbench;

/// Asks for a goal, tunes towards it, and shows what came of it.
class TuneDialog : public QDialog {
public:
  TuneDialog(Workbench &workbench, QWidget *parent);

  /// While it tunes, this only stops that, and the best model so far is kept.
  void reject() override;

protected:
  void resizeEvent(QResizeEvent *event) override;

private:
  QWidget *makeGoals();
  void start();
  void showState();
  void showResult(const snapshot::Tuning *tuning);

  Workbench &workbench_;
  QAbstractButton *bySqnr_ = nullptr;
  QAbstractButton *byAccuracy_ = nullptr;
  QDoubleSpinBox *sqnr_ = nullptr;
  QDoubleSpinBox *drop_ = nullptr;
  QWidget *goals_;
  QLabel *status_;
  QProgressBar *progress_;
  QLabel *result_;
  CostPlot *plot_;
  QPushButton *start_;
  QPushButton *close_;
  snapshot::TuningGoal goal_;
  bool isTuning_ = false;
  bool hasFailed_ = false;
};

} // namespace quantlens::ui
