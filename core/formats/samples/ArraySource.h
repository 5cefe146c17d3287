#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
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
  virtual void skip(uint64_t byteCount);
};

enum class Encoding : uint8_t { Npy, Npz, Raw, Image };

/// A file, or a .npy entry of an archive, that has not been read yet.
struct ArraySource {
  /// Without the extension.
  std::string name;
  uint64_t byteCount = 0;
  std::function<std::unique_ptr<Stream>()> open;
  Encoding encoding = Encoding::Npy;
  /// Of the file or archive.
  std::filesystem::path path;
  /// `path` within the folder of samples; empty if they are one file.
  std::string nameInFolder;
};

/// What a file of that name holds; nothing if it is no samples.
std::optional<Encoding> encodingByExtension(const std::filesystem::path &path);

ArraySource fileSource(const std::filesystem::path &path, Encoding encoding);

/// The arrays of one file. NumPy's files are recognised by their contents, others by their names.
std::vector<ArraySource> listArrays(const std::filesystem::path &path);

/// A raw file, read as if it began with `header`.
ArraySource withNpyHeader(ArraySource raw, const std::string &header);

/// "array 'x'", "file 'cats/1.jpg'".
std::string describe(const ArraySource &array);
/// "'a', 'b', ...", with only the first few.
std::string listNames(std::span<const std::string> names);

} // namespace quantlens::samples
