#include "tests/benchmarks/TimedWindow.h"

#include "core/support/Error.h"

#include <QApplication>

#include <ctime>

namespace quantlens::benchmarks {

static double millisecondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

Timing Timing::of(llvm::function_ref<void()> work) {
  const Stopwatch stopwatch;
  const double start = millisecondsOn(CLOCK_PROCESS_CPUTIME_ID);
  work();
  return {1000 * stopwatch.seconds(), millisecondsOn(CLOCK_PROCESS_CPUTIME_ID) - start};
}

void Timing::raiseTo(const Timing &other) {
  wall = std::max(wall, other.wall);
  processor = std::max(processor, other.processor);
}

TimedWindow::TimedWindow() {
  QObject::connect(&workbench, &ui::Workbench::failed,
                   [this](const QString &message) { failure_ = message.toStdString(); });
  ticks_.callOnTimeout([this] { tick(); });
  ticks_.start(4);
  window.resize(viewSize);
  window.show();
  QApplication::processEvents();
}

void TimedWindow::tick() {
  const double now = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
  longestStall_.raiseTo(
      {1000 * std::exchange(sinceTick_, {}).seconds(), now - std::exchange(processorAtTick_, now)});
}

void TimedWindow::waitUntil(llvm::function_ref<bool()> isDone) {
  while (!isDone() && failure_.empty())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  // The result is painted here.
  QApplication::processEvents();
  if (!failure_.empty())
    throw Error(failure_);
}

void TimedWindow::waitUntilIdle() {
  do
    waitUntil([&] { return workbench.isIdle(); });
  while (!workbench.isIdle());
}

Timing TimedWindow::stallOf(llvm::function_ref<void()> work) {
  tick();
  longestStall_ = {};
  work();
  waitUntilIdle();
  tick();
  return longestStall_;
}

} // namespace quantlens::benchmarks
