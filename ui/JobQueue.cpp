#include "ui/JobQueue.h"

#include <malloc.h>

namespace quantlens::ui {

/// glibc grows a worker's heap a page at a time, with a system call each, and shrinks it as soon as
/// it can. That is a third of a step on a large graph.
static void growHeapsInLargeSteps() {
  mallopt(M_TOP_PAD, 64 << 20);
  // Its largest; with the padding set, it no longer rises by itself.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

JobQueue::JobQueue() : thread_([this](const std::stop_token &stop) { serve(stop); }) {
  growHeapsInLargeSteps();
}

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
