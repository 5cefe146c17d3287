#pragma once

#include <QAction>
#include <QPointer>

#include <vector>

class QMenuBar;

namespace quantlens::ui {

struct MenuEntry {
  /// As it reads, after the titles of the submenus that lead to it: "Theme: Dark".
  QString name;
  /// The title in the menu bar.
  QString menu;
  QPointer<QAction> action;
};

/// All actions of the menus and their submenus in order, the hidden ones too.
std::vector<MenuEntry> entriesOf(const QMenuBar &menus);

} // namespace quantlens::ui
