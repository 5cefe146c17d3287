#include "core/support/Error.h"
#include "core/support/File.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace quantlens {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view draftPrefix = ".quantlens-";

/// Also to a file that is not there yet.
fs::path followLinks(fs::path path) {
  constexpr int mostLinks = 40;
  std::error_code code;
  for (int link = 0; link < mostLinks && fs::is_symlink(path, code); ++link)
    path = path.parent_path() / fs::read_symlink(path, code);
  return path;
}

/// Those of killed processes, on a file system where drafts need names.
void removeAbandonedDrafts(const fs::path &folder) {
  const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; entry != end; entry.increment(code)) {
    const std::string name = entry->path().filename();
    if (name.size() == draftPrefix.size() + 12 && name.starts_with(draftPrefix) &&
        entry->last_write_time(code) < longAgo)
      ::unlink(entry->path().c_str());
  }
}

/// A file that is being written. It has no name, so a kill leaves nothing behind; only where that
/// cannot be had, as on FAT and NFS, it has a hidden one.
class Draft {
public:
  explicit Draft(const fs::path &path) : path_(path), target_(followLinks(fs::absolute(path))) {
    struct stat old{};
    const bool exists = ::stat(target_.c_str(), &old) == 0;
    require(exists || errno == ENOENT);
    if (exists && !S_ISREG(old.st_mode))
      fail("{0}: cannot be written: it is not a regular file", path.string());
    // A rename would replace even a file that is protected from writing.
    require(!exists || ::faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0);

    const fs::path folder = target_.parent_path();
    // Not createUniqueFile on the whole path: it would also replace any '%' in the folder's name.
    llvm::SmallString<32> unique;
    llvm::sys::fs::createUniquePath(std::string(draftPrefix) + "%%%%%%%%%%%%", unique, false);
    name_ = folder / unique.c_str();
    const mode_t mode = exists ? 0600 : 0666;
    if (::access("/proc/self/fd", F_OK) == 0)
      descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    isNamed_ = descriptor_ < 0;
    if (isNamed_)
      descriptor_ = ::open(name_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    require(descriptor_ >= 0);
    if (exists) {
      // Only root may give a file away, and some file systems keep none of this.
      if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0)
        std::ignore = ::fchown(descriptor_, -1, old.st_gid);
      ::fchmod(descriptor_, old.st_mode & 07777);
    }
  }
  Draft(const Draft &) = delete;
  ~Draft() {
    ::close(descriptor_);
    ::unlink(name_.c_str());
  }

  /// Returns how many bytes it has.
  size_t fill(llvm::function_ref<void(llvm::raw_pwrite_stream &)> write) {
    removeAbandonedDrafts(target_.parent_path());
    llvm::raw_fd_ostream stream(descriptor_, /*shouldClose=*/false);
    const llvm::scope_exit cleanUp([&] {
      stream.flush();
      // A stream that is destroyed with a pending error aborts the process.
      stream.clear_error();
    });
    write(stream);
    stream.flush();
    errno = stream.error().value();
    require(!stream.has_error() && ::fsync(descriptor_) == 0);
    return stream.tell();
  }

  WrittenFile map(size_t size) const {
    if (size == 0)
      return {};
    void *start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
    require(start != MAP_FAILED);
    const auto unmap = [size](uint8_t *data) { ::munmap(data, size); };
    return {Bytes(std::shared_ptr<uint8_t>(static_cast<uint8_t *>(start), unmap), size)};
  }

  void commit() const {
    require(isNamed_ || ::linkat(AT_FDCWD, formatted("/proc/self/fd/{0}", descriptor_).c_str(),
                                 AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    require(::rename(name_.c_str(), target_.c_str()) == 0);
  }

private:
  void require(bool hasWorked) const {
    if (const int cause = errno; !hasWorked)
      fail("{0}: cannot be written: {1}", path_.string(), std::generic_category().message(cause));
  }

  fs::path path_;
  fs::path target_;
  fs::path name_;
  int descriptor_ = -1;
  bool isNamed_ = false;
};

} // namespace

void WrittenFile::dropPages() const {
  ::madvise(const_cast<uint8_t *>(bytes.data()), bytes.size(), MADV_DONTNEED);
}

void writeFileAtomically(const fs::path &path,
                         llvm::function_ref<void(llvm::raw_pwrite_stream &)> write,
                         llvm::function_ref<void(const WrittenFile &)> verify) {
  Draft draft(path);
  const size_t size = draft.fill(write);
  if (verify)
    verify(draft.map(size));
  draft.commit();
}

} // namespace quantlens
