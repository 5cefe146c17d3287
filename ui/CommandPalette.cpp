#include "ui/CommandPalette.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QTreeWidget>

namespace quantlens::ui {
namespace {

enum Column : uint8_t { NameColumn, MenuColumn, KeyColumn, ColumnCount };

} // namespace

CommandPalette::CommandPalette(QMenuBar &menus)
    : QDialog(menus.window()), commands_(entriesOf(menus)), edit_(new QLineEdit),
      list_(new QTreeWidget) {
  setWindowTitle("Commands");
  setAttribute(Qt::WA_DeleteOnClose);
  resize(620, 420);
  edit_->setObjectName("commandFilter");
  edit_->setAccessibleName("Command");
  edit_->setPlaceholderText("Type a command");
  edit_->setTextMargins(4, 4, 4, 4);
  edit_->installEventFilter(this);
  list_->setObjectName("commands");
  list_->setAccessibleName("Commands");
  list_->setColumnCount(ColumnCount);
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setFrameShape(QFrame::NoFrame);
  list_->setFocusPolicy(Qt::NoFocus);
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(NameColumn, QHeaderView::Stretch);
  list_->setColumnWidth(MenuColumn, fontMetrics().horizontalAdvance("Selection") + 24);
  list_->setColumnWidth(KeyColumn, fontMetrics().horizontalAdvance("Ctrl+Shift+Right") + 12);
  auto *layout = new QVBoxLayout(this);
  layout->addWidget(edit_);
  layout->addWidget(list_);

  filter();
  connect(edit_, &QLineEdit::textChanged, this, &CommandPalette::filter);
  connect(edit_, &QLineEdit::returnPressed, this, &CommandPalette::runCurrent);
  connect(list_, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem *item) {
    if (!item->isDisabled())
      runCurrent();
  });
}

void CommandPalette::filter() {
  const QString typed = edit_->text().simplified();
  const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
  // What can be done comes first, and within that what starts with the typed text.
  std::array<QList<QTreeWidgetItem *>, 4> ranks;
  for (int index = 0; index < std::ssize(commands_); ++index) {
    const auto &[name, menu, action] = commands_[index];
    if (!action || !action->isVisible())
      continue;
    const QStringList cells{name, menu, action->shortcut().toString(QKeySequence::NativeText)};
    const QString text = cells.join(' ');
    if (!std::ranges::all_of(
            words, [&](const QString &word) { return text.contains(word, Qt::CaseInsensitive); }))
      continue;
    auto *item = new QTreeWidgetItem(cells);
    item->setData(NameColumn, Qt::UserRole, index);
    item->setSizeHint(NameColumn, {0, fontMetrics().height() + 10});
    item->setTextAlignment(KeyColumn, Qt::AlignRight | Qt::AlignVCenter);
    item->setDisabled(!action->isEnabled());
    if (action->isEnabled())
      item->setForeground(MenuColumn, palette().placeholderText());
    ranks[(action->isEnabled() ? 0 : 2) + (name.startsWith(typed, Qt::CaseInsensitive) ? 0 : 1)]
        .append(item);
  }
  list_->clear();
  for (const QList<QTreeWidgetItem *> &items : ranks)
    list_->addTopLevelItems(items);
  if (list_->topLevelItemCount() == 0) {
    auto *note = new QTreeWidgetItem(list_, {"No command matches."});
    note->setDisabled(true);
  }
  if (QTreeWidgetItem *first = list_->topLevelItem(0); !first->isDisabled())
    list_->setCurrentItem(first);
}

void CommandPalette::runCurrent() {
  const QTreeWidgetItem *item = list_->currentItem();
  if (!item || item->isDisabled())
    return;
  QAction *action = commands_[item->data(NameColumn, Qt::UserRole).toInt()].action;
  accept();
  // Only once this has closed, since the action may open a dialog or move the focus.
  if (action)
    QMetaObject::invokeMethod(action, &QAction::trigger, Qt::QueuedConnection);
}

bool CommandPalette::eventFilter(QObject *watched, QEvent *event) {
  if (watched == edit_ && event->type() == QEvent::KeyPress)
    if (const int key = static_cast<QKeyEvent *>(event)->key();
        key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp ||
        key == Qt::Key_PageDown) {
      QCoreApplication::sendEvent(list_, event);
      return true;
    }
  return QDialog::eventFilter(watched, event);
}

} // namespace quantlens::ui
