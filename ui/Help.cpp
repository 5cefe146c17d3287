#include "ui/Help.h"

#include "ui/MenuEntries.h"
#include "ui/Style.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>

namespace quantlens::ui {
namespace {

/// What no menu lists.
constexpr std::array<std::pair<const char *, const char *>, 11> gestures = {{
    {"Select an op", "Click"},
    {"Add an op to the selection", "Ctrl+click, Shift+click"},
    {"Add all ops in a rectangle", "Ctrl+drag, Shift+drag"},
    {"Follow an edge", "Ctrl+Up, Ctrl+Down"},
    {"Clear the selection", "Esc"},
    {"Pan", "Drag, wheel, arrows, Page Up and Down"},
    {"Pan sideways", "Shift+wheel"},
    {"Zoom", "Ctrl+wheel, pinch"},
    {"Go to the inputs, or the outputs", "Home, End"},
    {"Fold or unfold a group", "Click its triangle, or double click its title"},
    {"Open a call, or return to full size", "Double click"},
}};

QTreeWidget *listKeys(const QMenuBar &menus) {
  auto *list = new QTreeWidget;
  list->setObjectName("keyList");
  list->setAccessibleName("Keys");
  list->setColumnCount(2);
  list->setHeaderHidden(true);
  list->setRootIsDecorated(false);
  list->setItemsExpandable(false);
  list->setSelectionMode(QTreeWidget::NoSelection);
  list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  QFont bold = list->font();
  bold.setBold(true);

  QTreeWidgetItem *group = nullptr;
  const auto add = [&](const QString &title, const QString &what, const QString &keys) {
    if (!group || group->text(0) != title) {
      group = new QTreeWidgetItem(list, {title});
      group->setFont(0, bold);
      group->setSizeHint(0, {0, list->fontMetrics().height() + 14});
    }
    new QTreeWidgetItem(group, {what + "    ", keys});
  };
  for (const auto &[what, keys] : gestures)
    add("In the graph", what, keys);
  for (const auto &[name, menu, action] : entriesOf(menus)) {
    QStringList keys;
    for (const QKeySequence &key : action->shortcuts())
      keys.append(key.toString(QKeySequence::NativeText));
    if (!keys.isEmpty())
      add(menu, QString(name).remove("…"), keys.join(", "));
  }
  list->expandAll();
  return list;
}

void showKeys(QMenuBar &menus) {
  auto *dialog = new QDialog(menus.window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Keys and mouse");
  dialog->resize(600, 600);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto *layout = new QVBoxLayout(dialog);
  layout->addWidget(listKeys(menus));
  layout->addWidget(buttons);
  dialog->open();
}

void showAbout(QWidget *window) {
  auto *box =
      new QMessageBox(QMessageBox::NoIcon, "About QuantLens",
                      "<h3>QuantLens " QUANTLENS_VERSION "</h3>"
                      "<p>See where a quantized model loses accuracy, repair it, and export "
                      "it.</p><p>Built with Qt, MLIR, FlatBuffers, Graphviz, oneDNN and "
                      "Highway.</p>",
                      QMessageBox::Close, window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setIconPixmap(icon("quantlens").pixmap(64));
  box->open();
}

} // namespace

void addHelpMenu(QMenuBar &menus) {
  QMenu *help = menus.addMenu("&Help");
  help->addAction(makeAction(help, "keys", "&Keys and mouse", "List all keys", "F1",
                             [&menus] { showKeys(menus); }));
  help->addAction(makeAction(help, "about", "&About QuantLens", "Show the version", "",
                             [&menus] { showAbout(menus.window()); }));
}

} // namespace quantlens::ui
