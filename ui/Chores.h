#pragma once

#include "core/support/Job.h"

#include <deque>
#include <functional>
#include <string>

namespace quantlens::session {
class Session;
}

namespace quantlens::ui {

/// Work that nobody waits for: it runs while the worker has nothing else to do, gives way to any
/// request, and then starts again.
struct Chore {
  using Answer = std::function<void()>;

  /// A chore takes the place of those of the same kind.
  std::string kind;
  /// Runs on the worker. What it returns is called on the window's thread.
  std::function<Answer(session::Session &, const Job &)> work;
  std::function<void(const std::string &message)> onFailure;
};

/// The chores that are still to do, in order. Only for the window's thread.
class Chores {
public:
  bool isEmpty() const { return waiting_.empty() && !isRunning_; }
  void add(Chore chore);
  void drop(const std::string &kind);
  void dropAll();
  /// Stops the running chore, which keeps its place.
  void interrupt() { stop_.request_stop(); }

  /// The chore to run now; null if there is none, or one is running.
  const Chore *start();
  /// Of the running chore.
  const std::stop_source &stop() const { return stop_; }
  /// Returns whether its outcome is still wanted.
  bool finish(bool wasInterrupted);

private:
  std::deque<Chore> waiting_;
  std::stop_source stop_;
  bool isRunning_ = false;
  /// The running chore is no longer the first of `waiting_`.
  bool isDropped_ = false;
};

} // namespace quantlens::ui
