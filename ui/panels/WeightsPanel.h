#pragma once

#include "core/snapshot/Snapshot.h"

#include <QWidget>

#include <memory>
#include <stop_token>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;
class QTableView;

namespace quantlens::ui {

class Commands;
class HistogramPlot;
class ValueTable;
class Workbench;

/// The values of the selected op's constants. They are read on the worker, and only while shown.
class WeightsPanel : public QWidget {
public:
  WeightsPanel(Workbench &workbench, Commands &commands);
  ~WeightsPanel() override;

  /// One of the selected op's constants.
  void choose(snapshot::Index tensor);

protected:
  void showEvent(QShowEvent *event) override;

private:
  struct Subject {
    std::shared_ptr<const snapshot::Snapshot> snapshot;
    snapshot::Index graph = snapshot::none;
    snapshot::Index tensor = snapshot::none;

    bool operator==(const Subject &) const = default;
  };

  void arrange();
  void listConstants();
  void read();
  void showNote(const QString &text);
  void showValues();
  void fitColumns();
  void goToPosition();
  void askWhereToSave();

  Workbench &workbench_;
  Commands &commands_;
  ValueTable *table_;
  QComboBox *constants_;
  QLabel *note_;
  QWidget *content_;
  QComboBox *kind_;
  QLabel *summary_;
  HistogramPlot *histogram_;
  QLineEdit *position_;
  QPushButton *save_;
  QSpinBox *slice_;
  QTableView *view_;
  Subject subject_;
  std::stop_source reading_;
};

} // namespace quantlens::ui
