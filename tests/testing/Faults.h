#pragma once

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

/// What can go wrong while a file is written.
namespace quantlens::testing {

/// While it lives, no file of this process grows beyond `room` bytes.
class FullDisk {
public:
  explicit FullDisk(rlim_t room) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{room, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk &) = delete;
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

private:
  rlimit before_{};
  void (*handler_)(int);
};

/// While it lives, the file or folder cannot be written to. Root, whom no permission stops, acts as
/// an ordinary user for that time.
class ReadOnly {
public:
  explicit ReadOnly(std::filesystem::path path) : path_(std::move(path)) {
    constexpr uid_t nobody = 65534;
    std::filesystem::permissions(path_.parent_path(), std::filesystem::perms::all);
    std::filesystem::permissions(path_, std::filesystem::perms(0555));
    if (isRoot_ && ::seteuid(nobody) != 0)
      throw std::runtime_error("root cannot act as an ordinary user");
  }
  ReadOnly(const ReadOnly &) = delete;
  ~ReadOnly() {
    if (isRoot_ && ::seteuid(0) != 0)
      std::abort();
    std::error_code ignored;
    std::filesystem::permissions(path_, std::filesystem::perms(0755), ignored);
  }

private:
  std::filesystem::path path_;
  bool isRoot_ = ::geteuid() == 0;
};

/// Runs `work` in a child process that is killed once a file of its reaches `size` bytes. Returns
/// whether it came to that.
bool isKilledAt(rlim_t size, const auto &work) {
  const pid_t child = ::fork();
  if (child == 0) {
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    const rlimit limit{size, size};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    work();
    std::_Exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

/// Hidden ones too, in order.
inline std::vector<std::string> namesIn(const std::filesystem::path &folder) {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

} // namespace quantlens::testing
