#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace quantlens::ui {

/// One thread that runs tasks in order. Destruction waits for the running task and drops the rest.
class JobQueue {
public:
  JobQueue();

  /// `task` must not throw.
  void post(std::function<void()> task);

private:
  void serve(const std::stop_token &stop);

  std::mutex mutex_;
  std::condition_variable_any hasWork_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_;
};

} // namespace quantlens::ui
