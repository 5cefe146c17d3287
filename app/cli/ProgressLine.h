#pragma once

#include "core/support/Job.h"

#include <chrono>
#include <mutex>

namespace quantlens::cli {

/// One line on stderr that overwrites itself. Silent unless stderr is a terminal.
class ProgressLine {
public:
  ~ProgressLine() { clear(); }

  Job job(std::stop_token stop = {});
  void clear();

private:
  void show(std::string_view activity, size_t done, size_t total);

  std::mutex mutex_;
  std::chrono::steady_clock::time_point lastShown_ = std::chrono::steady_clock::now();
  bool isShown_ = false;
};

} // namespace quantlens::cli
