#pragma once

class QAction;
class QMainWindow;

namespace quantlens::ui {

class Commands;
class GraphView;
class Workbench;

/// Copies the names of the selected ops. Its key works while `view` has the keyboard.
QAction *makeCopyAction(Workbench &workbench, GraphView &view);

/// Both actions belong to `window`.
QAction *makePaletteAction(QMainWindow &window);
QAction *makeGraphExportAction(QMainWindow &window, Workbench &workbench, Commands &commands,
                               const GraphView &view);

} // namespace quantlens::ui
