#pragma once

#include <QWidget>

namespace quantlens::ui {

class Workbench;

/// What the worker is doing, how far it is, and Cancel. Hidden for work that ends at once.
class ActivityBar : public QWidget {
public:
  ActivityBar(Workbench &workbench, QAction *cancel);
};

} // namespace quantlens::ui
