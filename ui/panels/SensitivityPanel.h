#pragma once

#include "core/recipe/Recipe.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace quantlens::snapshot {
struct Sensitivity;
}

namespace quantlens::ui {

class RepairCommands;
class SensitivityTable;
class TablePanel;
class Workbench;
struct Document;

/// Ranks ops and regions, on request, by what widening them would win, and widens one.
class SensitivityPanel : public QWidget {
public:
  SensitivityPanel(Workbench &workbench, RepairCommands &repair);

private:
  void rank();
  void widen();
  void showDocument(const Document *previous);
  void refresh();

  Workbench &workbench_;
  RepairCommands &repair_;
  std::shared_ptr<const snapshot::Sensitivity> ranking_;
  /// The recipe under which it was made.
  recipe::Recipe recipe_;
  SensitivityTable *table_;
  TablePanel *view_;
  QLabel *basis_;
  QPushButton *rank_;
  QPushButton *widen_;
};

} // namespace quantlens::ui
