#pragma once

#include <QWidget>

class QAction;

namespace quantlens::ui {

class Workbench;

/// The error of all layers: as a table, along the depth, and of the weights alone.
class ErrorPanel : public QWidget {
public:
  ErrorPanel(Workbench &workbench, QAction *exportReport);
};

} // namespace quantlens::ui
