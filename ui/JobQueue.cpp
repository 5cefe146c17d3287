#include "ui/JobQueue.h"

namespace quantlens::ui {

JobQueue::JobQueue() : thread_([this](const std::stop_token &stop) { serve(stop); }) {}

void JobQueue::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  hasWork_.notify_one();
}

void JobQueue::serve(const std::stop_token &stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    hasWork_.wait(lock, stop, [&] { return !tasks_.empty(); });
    if (stop.stop_requested())
      return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

} // namespace quantlens::ui
