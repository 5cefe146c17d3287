#pragma once

#include <QWidget>

namespace quantlens::ui {

class Commands;
class UserState;
class Workbench;

/// Fills the window until a model is open, and offers the ways to open one.
class StartPage : public QWidget {
public:
  StartPage(Workbench &workbench, Commands &commands, const UserState &user);
};

} // namespace quantlens::ui
