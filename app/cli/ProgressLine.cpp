#include "app/cli/ProgressLine.h"

#include <llvm/Support/raw_ostream.h>

namespace quantlens::cli {

static constexpr std::string_view eraseLine = "\r\033[K";

Job ProgressLine::job(std::stop_token stop) {
  if (!llvm::errs().is_displayed())
    return {std::move(stop), {}};
  return {std::move(stop), std::bind_front(&ProgressLine::show, this)};
}

void ProgressLine::show(std::string_view activity, size_t done, size_t total) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - lastShown_ < std::chrono::milliseconds(100))
    return;
  lastShown_ = now;
  isShown_ = true;
  llvm::errs() << eraseLine << activity;
  if (total != 0)
    llvm::errs() << ": " << done << " of " << total;
}

void ProgressLine::clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(isShown_, false))
    llvm::errs() << eraseLine;
}

} // namespace quantlens::cli
