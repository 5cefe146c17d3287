#include "app/cli/Interruption.h"

#include <atomic>
#include <csignal>

namespace quantlens::cli {

static std::atomic<bool> wasInterrupted = false;

static void noteInterrupt(int number) {
  wasInterrupted = true;
  std::signal(number, SIG_DFL);
}

Interruption::Interruption()
    : watcher_([this](const std::stop_token &done) {
        while (!done.stop_requested() && !wasInterrupted)
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        source_.request_stop();
      }) {
  std::signal(SIGINT, noteInterrupt);
}

Interruption::~Interruption() {
  std::signal(SIGINT, SIG_DFL);
}

} // namespace quantlens::cli
