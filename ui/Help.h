#pragma once

class QMenuBar;

namespace quantlens::ui {

/// Adds Help, which lists the keys of all other menus.
void addHelpMenu(QMenuBar &menus);

} // namespace quantlens::ui
