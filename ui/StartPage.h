#pragma once

#include <QWidget>

namespace quantlens::ui {

class Commands;

/// Fills the window until a model is open, and offers the ways to open one.
class StartPage : public QWidget {
public:
  explicit StartPage(Commands &commands);
};

} // namespace quantlens::ui
