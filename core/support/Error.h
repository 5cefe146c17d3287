#pragma once

#include <llvm/Support/FormatVariadic.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace quantlens {

/// A fault in what the user gave us. The message is shown as it is, so it names the thing, what
/// was found and what was needed.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// `llvm::formatv` as a string: `formatted("{0} of {1}", 3, 4)`.
template <typename... Args>
std::string formatted(const char *pattern, Args &&...args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

template <typename... Args>
[[noreturn]] void fail(const char *pattern, Args &&...args) {
  throw Error(formatted(pattern, std::forward<Args>(args)...));
}

/// Runs `work`; an Error from it gets "`subject`: " in front.
template <typename Work>
decltype(auto) concerning(const std::string &subject, Work &&work) {
  try {
    return work();
  } catch (const Error &error) {
    fail("{0}: {1}", subject, error.what());
  }
}

} // namespace quantlens
