#include "core/support/File.h"

#include "core/support/Error.h"
#include "core/support/FileKind.h"
#include "core/support/Parallel.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <cerrno>
#include <unistd.h>

namespace quantlens {
namespace fs = std::filesystem;

static std::error_code lastSystemError() {
  return {errno, std::generic_category()};
}

Bytes readFile(const fs::path &path) {
  auto check = [&](std::error_code code) {
    if (code)
      fail("{0}: cannot be read: {1}", path.string(), code.message());
  };
  std::error_code code;
  const size_t size = fs::file_size(path, code);
  check(code);
  concerning(path.string(), [&] { refusePlaceholder(path); });
  llvm::sys::fs::file_t file = llvm::sys::fs::kInvalidFile;
  check(llvm::sys::fs::openFileForRead(path.string(), file));
  const llvm::scope_exit close([&] { ::close(file); });
  Bytes bytes = Bytes::allocate(size);
  inPieces(size, [&](size_t, size_t begin, size_t end) {
    while (begin < end) {
      const ssize_t count = ::pread(file, bytes.writable<char>().data() + begin, end - begin,
                                    static_cast<off_t>(begin));
      if (count > 0)
        begin += count;
      else if (count == 0 || errno != EINTR)
        check(count == 0 ? std::make_error_code(std::errc::io_error) : lastSystemError());
    }
  });
  return bytes;
}

llvm::StringRef textOf(const Bytes &file) {
  llvm::StringRef text(file.as<char>().data(), file.size());
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail("the text is in UTF-16; save it as UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

void writeFileAtomically(const fs::path &path,
                         llvm::function_ref<void(llvm::raw_pwrite_stream &)> write) {
  auto check = [&](std::error_code code) {
    if (code)
      fail("{0}: cannot be written: {1}", path.string(), code.message());
  };
  std::error_code code;
  // Resolved, so that writing through a symbolic link keeps the link.
  const fs::path target = fs::weakly_canonical(fs::absolute(path), code);
  check(code);
  const fs::file_status existing = fs::status(target, code);
  if (fs::exists(existing) && !fs::is_regular_file(existing))
    fail("{0}: cannot be written: it is not a regular file", path.string());

  // Not createUniqueFile on the whole path: it would also replace any '%' in the folder's name.
  llvm::SmallString<32> unique;
  llvm::sys::fs::createUniquePath(".quantlens-%%%%%%%%%%%%", unique, /*MakeAbsolute=*/false);
  const fs::path temporary = target.parent_path() / unique.c_str();
  int descriptor = -1;
  check(
      llvm::sys::fs::openFileForWrite(temporary.string(), descriptor, llvm::sys::fs::CD_CreateNew));
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  const llvm::scope_exit cleanUp([&] {
    stream.flush();
    // A stream that is destroyed with a pending error aborts the process.
    stream.clear_error();
    ::close(descriptor);
    fs::remove(temporary, code);
  });

  write(stream);
  stream.flush();
  check(stream.error());
  if (::fsync(descriptor) != 0)
    check(lastSystemError());
  if (fs::exists(existing))
    fs::permissions(temporary, existing.permissions(), code);
  fs::rename(temporary, target, code);
  check(code);
}

std::string lowerCaseExtension(const fs::path &path) {
  return llvm::StringRef(path.extension().native()).lower();
}

} // namespace quantlens
