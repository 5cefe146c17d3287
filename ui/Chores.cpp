#include "ui/Chores.h"

namespace quantlens::ui {

void Chores::add(Chore chore) {
  drop(chore.kind);
  waiting_.push_back(std::move(chore));
}

void Chores::drop(const std::string &kind) {
  if (!waiting_.empty() && waiting_.front().kind == kind) {
    isDropped_ = true;
    interrupt();
  }
  std::erase_if(waiting_, [&](const Chore &chore) { return chore.kind == kind; });
}

void Chores::dropAll() {
  isDropped_ = true;
  interrupt();
  waiting_.clear();
}

const Chore *Chores::start() {
  if (isRunning_ || waiting_.empty())
    return nullptr;
  isRunning_ = true;
  isDropped_ = false;
  stop_ = {};
  return &waiting_.front();
}

bool Chores::finish(bool wasInterrupted) {
  isRunning_ = false;
  if (isDropped_ || wasInterrupted)
    return false;
  waiting_.pop_front();
  return true;
}

} // namespace quantlens::ui
