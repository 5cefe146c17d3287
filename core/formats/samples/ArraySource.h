#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace quantlens::samples {

/// Bytes that can be read only front to back, as a compressed zip entry can.
class Stream {
public:
  virtual ~Stream() = default;
  /// Fills all of `target`, or throws an Error.
  virtual void read(std::span<uint8_t> target) = 0;
};

/// One .npy file, on disk or in an archive, that has not been read yet.
struct ArraySource {
  /// Without ".npy".
  std::string name;
  uint64_t byteCount = 0;
  std::function<std::unique_ptr<Stream>()> open;
};

/// The arrays of a .npy file, a .npz file or a folder. A file is recognised by its contents; a
/// folder's files come in the order of their names, with "2" before "10".
std::vector<ArraySource> listArrays(const std::filesystem::path &path);

} // namespace quantlens::samples
