#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>
#include <utility>

namespace quantlens {

class Cancelled : public std::exception {
public:
  const char *what() const noexcept override { return "cancelled"; }
};

/// The link between long work and whoever waits for it. A default Job is silent and never stops.
class Job {
public:
  /// May be called from any thread. `total` is 0 where the amount of work is unknown.
  using Reporter = std::function<void(std::string_view activity, size_t done, size_t total)>;

  Job() = default;
  Job(std::stop_token stop, Reporter reporter)
      : stop_(std::move(stop)), reporter_(std::move(reporter)) {}

  bool isCancelled() const { return stop_.stop_requested(); }

  void throwIfCancelled() const {
    if (isCancelled())
      throw Cancelled();
  }

  /// Throws Cancelled once a stop was requested.
  void report(std::string_view activity, size_t done = 0, size_t total = 0) const {
    throwIfCancelled();
    if (reporter_)
      reporter_(activity, done, total);
  }

private:
  std::stop_token stop_;
  Reporter reporter_;
};

} // namespace quantlens
