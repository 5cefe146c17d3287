#pragma once

#include <stop_token>
#include <thread>

namespace quantlens::cli {

/// While this exists, the first Ctrl-C requests a stop. A second one ends the program as usual.
class Interruption {
public:
  Interruption();
  Interruption(const Interruption &) = delete;
  ~Interruption();

  std::stop_token token() const { return source_.get_token(); }

private:
  std::stop_source source_;
  /// A signal handler may do no more than set a flag, which this thread passes on.
  std::jthread watcher_;
};

} // namespace quantlens::cli
