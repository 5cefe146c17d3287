#include "tests/testing/Testing.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fstream>

namespace quantlens::testing {
namespace fs = std::filesystem;

fs::path sourcePath(std::string_view relative) {
  return fs::path(QUANTLENS_SOURCE_DIR) / relative;
}

fs::path programPath(std::string_view name) {
  return fs::path(QUANTLENS_BINARY_DIR) / "bin" / name;
}

std::string contentsOf(const fs::path &path) {
  const auto file = llvm::MemoryBuffer::getFile(path.string());
  if (!file)
    fail("{0}: {1}", path.string(), file.getError().message());
  return (*file)->getBuffer().str();
}

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code code = llvm::sys::fs::createUniqueDirectory("quantlens-test", made))
    fail("no scratch folder: {0}", code.message());
  path_ = made.c_str();
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(std::string_view name, std::string_view contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

} // namespace quantlens::testing
