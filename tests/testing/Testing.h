#pragma once

#include "core/support/Error.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace quantlens::testing {

/// A file of the checkout, by its path from the root.
std::filesystem::path sourcePath(std::string_view relative);
/// A built program, such as "quantlens-cli".
std::filesystem::path programPath(std::string_view name);

std::string contentsOf(const std::filesystem::path &path);

/// An empty folder that is removed with this object.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::filesystem::path &path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  std::filesystem::path write(std::string_view name, std::string_view contents) const;

private:
  std::filesystem::path path_;
};

/// Matches a callable that throws an Error whose message holds `text`.
inline auto failsWith(const std::string &text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

} // namespace quantlens::testing
