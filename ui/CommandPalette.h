#pragma once

#include <QDialog>
#include <QPointer>

class QLineEdit;
class QMenuBar;
class QTreeWidget;

namespace quantlens::ui {

/// Every action of the menus with its key, filtered by the words typed. Deletes itself on closing.
class CommandPalette : public QDialog {
public:
  explicit CommandPalette(QMenuBar &menus);

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  struct Command {
    QString name;
    QString menu;
    QPointer<QAction> action;
  };

  void collect(const QWidget &menu, const QString &title, const QString &prefix);
  void filter();
  void runCurrent();

  std::vector<Command> commands_;
  QLineEdit *edit_;
  QTreeWidget *list_;
};

} // namespace quantlens::ui
