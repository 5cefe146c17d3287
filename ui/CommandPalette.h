#pragma once

#include "ui/MenuEntries.h"

#include <QDialog>

class QLineEdit;
class QTreeWidget;

namespace quantlens::ui {

/// Every action of the menus with its key, filtered by the words typed. Deletes itself on closing.
class CommandPalette : public QDialog {
public:
  explicit CommandPalette(QMenuBar &menus);

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  void filter();
  void runCurrent();

  std::vector<MenuEntry> commands_;
  QLineEdit *edit_;
  QTreeWidget *list_;
};

} // namespace quantlens::ui
