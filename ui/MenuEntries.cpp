#include "ui/MenuEntries.h"

#include <QMenuBar>
#include <QRegularExpression>

namespace quantlens::ui {
namespace {

QString nameOf(const QAction &action) {
  static const QRegularExpression mnemonic("&(.)");
  return action.text().replace(mnemonic, "\\1");
}

void collect(const QMenu &menu, const QString &title, const QString &prefix,
             std::vector<MenuEntry> &entries) {
  for (QAction *action : menu.actions())
    if (action->menu())
      collect(*action->menu(), title, prefix + nameOf(*action) + ": ", entries);
    else if (!action->isSeparator())
      entries.push_back({prefix + nameOf(*action), title, action});
}

} // namespace

std::vector<MenuEntry> entriesOf(const QMenuBar &menus) {
  std::vector<MenuEntry> entries;
  for (const QAction *menu : menus.actions())
    if (menu->menu())
      collect(*menu->menu(), nameOf(*menu), {}, entries);
  return entries;
}

} // namespace quantlens::ui
