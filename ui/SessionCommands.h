#pragma once

#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace quantlens::session {
struct View;
} // namespace quantlens::session

namespace quantlens::ui {

class Beside;
class Commands;
class GraphView;
class UserState;
class Workbench;
enum class AtStake : uint8_t;
struct Document;

/// Keeps the user's work: saves it, autosaves it, and asks before it would be lost.
class SessionCommands : public QObject {
public:
  struct Actions {
    QAction *save;
    QAction *saveAs;
    QAction *reload;
  };

  SessionCommands(Workbench &workbench, Commands &commands, UserState &user, QWidget *window);

  const Actions &actions() const { return actions_; }
  /// Its camera, and what is beside it, are saved with the session.
  void follow(GraphView &graph, const Beside &beside);
  void addRecentMenu(QMenu &parent);
  /// Calls `then` at once if no unsaved work is at stake, else once that is saved or given up.
  void keepingWork(AtStake stake, const std::function<void()> &then);

private:
  void showDocument(const Document *previous);
  session::View view() const;
  void restoreCamera(const session::View &view);
  void save(const std::function<void()> &then);
  void saveAs(const std::function<void()> &then);
  /// Calls `then` once the work in progress has ended or been stopped.
  void awaitWork(const std::function<void()> &then);

  Workbench &workbench_;
  Commands &commands_;
  UserState &user_;
  QWidget *window_;
  GraphView *graph_ = nullptr;
  const Beside *beside_ = nullptr;
  Actions actions_{};
};

} // namespace quantlens::ui
