#include "core/support/Digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <fstream>
#include <vector>

namespace quantlens {
namespace fs = std::filesystem;

std::string digestOf(std::span<const fs::path> files, const Job &job) {
  llvm::BLAKE3 hash;
  std::vector<char> buffer(size_t{1} << 18);
  for (const fs::path &path : files) {
    if (std::error_code code; !fs::is_regular_file(path, code))
      continue;
    std::ifstream file(path, std::ios::binary);
    while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
      job.throwIfCancelled();
      hash.update(llvm::StringRef(buffer.data(), file.gcount()));
    }
  }
  return "blake3:" + llvm::toHex(hash.final(), /*LowerCase=*/true);
}

} // namespace quantlens
