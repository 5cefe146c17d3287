#pragma once

#include <QList>

class QAction;
class QWidget;

namespace quantlens::ui {

class Commands;
class GraphView;
class Workbench;

/// Exporting the selected ops, and those that are isolated, as a model of their own.
QList<QAction *> makePartActions(QWidget &window, Workbench &workbench, Commands &commands,
                                 const GraphView &view);

} // namespace quantlens::ui
