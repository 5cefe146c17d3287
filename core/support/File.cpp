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
        check({count == 0 ? EIO : errno, std::generic_category()});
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

std::string lowerCaseExtension(const fs::path &path) {
  return llvm::StringRef(path.extension().native()).lower();
}

} // namespace quantlens
