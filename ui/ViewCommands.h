#pragma once

class QAction;
class QMainWindow;

namespace quantlens::ui {

class Commands;
class GraphView;
class Workbench;

/// Both actions belong to `window`.
QAction *makePaletteAction(QMainWindow &window);
QAction *makeGraphExportAction(QMainWindow &window, Workbench &workbench, Commands &commands,
                               const GraphView &view);

} // namespace quantlens::ui
