#include "core/formats/samples/ArraySource.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/FileKind.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace quantlens::samples {
namespace fs = std::filesystem;
namespace {

class FileStream : public Stream {
public:
  explicit FileStream(const fs::path &path) : file_(path, std::ios::binary) {
    if (!file_)
      fail("cannot be read: {0}", std::strerror(errno));
  }

  void read(std::span<uint8_t> target) override {
    if (!file_.read(reinterpret_cast<char *>(target.data()), std::ssize(target)))
      fail("the file is truncated");
  }

  void skip(uint64_t byteCount) override {
    file_.seekg(static_cast<std::streamoff>(byteCount), std::ios::cur);
  }

private:
  std::ifstream file_;
};

class PrefixedStream : public Stream {
public:
  PrefixedStream(std::string prefix, std::unique_ptr<Stream> rest)
      : prefix_(std::move(prefix)), rest_(std::move(rest)) {}

  void read(std::span<uint8_t> target) override {
    const size_t count = prefix_.copy(reinterpret_cast<char *>(target.data()), target.size());
    prefix_.erase(0, count);
    rest_->read(target.subspan(count));
  }

  void skip(uint64_t byteCount) override {
    const size_t count = std::min<uint64_t>(byteCount, prefix_.size());
    prefix_.erase(0, count);
    rest_->skip(byteCount - count);
  }

private:
  std::string prefix_;
  std::unique_ptr<Stream> rest_;
};

class ZipEntryStream : public Stream {
public:
  ZipEntryStream(std::shared_ptr<zip_t> archive, uint64_t index, uint64_t byteCount)
      : archive_(std::move(archive)), entry_(zip_fopen_index(archive_.get(), index, 0), zip_fclose),
        remaining_(byteCount) {
    if (!entry_)
      fail("cannot be unpacked: {0}", zip_strerror(archive_.get()));
  }

  void read(std::span<uint8_t> target) override {
    if (readSome(target) != target.size())
      fail("the file is truncated");
    remaining_ -= target.size();
    // libzip compares the checksum only on a read past the end.
    uint8_t beyond = 0;
    if (remaining_ == 0)
      readSome({&beyond, 1});
  }

private:
  size_t readSome(std::span<uint8_t> target) {
    const int64_t count = zip_fread(entry_.get(), target.data(), target.size());
    if (count < 0)
      fail("the archive is damaged: {0}", zip_file_strerror(entry_.get()));
    return count;
  }

  std::shared_ptr<zip_t> archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry_;
  uint64_t remaining_;
};

std::vector<ArraySource> listArchive(const fs::path &path) {
  zip_t *opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (!opened)
    fail("the archive is truncated or damaged; copy or save it again");
  const std::shared_ptr<zip_t> archive(opened, zip_discard);

  std::vector<ArraySource> arrays;
  const int64_t entryCount = zip_get_num_entries(opened, 0);
  for (int64_t index = 0; index < entryCount; ++index) {
    zip_stat_t entry;
    if (zip_stat_index(opened, index, 0, &entry) != 0)
      fail("the archive is damaged: {0}", zip_strerror(opened));
    const auto open = [archive, index, size = entry.size] {
      return std::make_unique<ZipEntryStream>(archive, index, size);
    };
    llvm::StringRef name = entry.name;
    if (name.consume_back(".npy") && !name.starts_with("__MACOSX/"))
      arrays.push_back({name.str(), entry.size, open, Encoding::Npy, path});
  }
  if (arrays.empty())
    fail("it holds no samples: there is no .npy array in it{0}",
         entryCount > 0 ? "; if it holds images, unpack it and give the folder" : "");
  return arrays;
}

} // namespace

void Stream::skip(uint64_t byteCount) {
  std::vector<uint8_t> unwanted(std::min<uint64_t>(byteCount, 1 << 18));
  while (byteCount > 0) {
    const size_t count = std::min<uint64_t>(byteCount, unwanted.size());
    read({unwanted.data(), count});
    byteCount -= count;
  }
}

std::optional<Encoding> encodingByExtension(const fs::path &path) {
  const std::string extension = lowerCaseExtension(path);
  if (extension == ".npy")
    return Encoding::Npy;
  if (extension == ".npz")
    return Encoding::Npz;
  if (extension == ".bin" || extension == ".raw")
    return Encoding::Raw;
  if (llvm::is_contained({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".pbm",
                          ".webp", ".tif", ".tiff"},
                         extension))
    return Encoding::Image;
  return std::nullopt;
}

ArraySource fileSource(const fs::path &path, Encoding encoding) {
  std::error_code code;
  const uint64_t byteCount = fs::file_size(path, code);
  if (code)
    fail("cannot be read: {0}", code.message());
  refusePlaceholder(path);
  return {path.stem().string(), byteCount, [path] { return std::make_unique<FileStream>(path); },
          encoding, path};
}

std::vector<ArraySource> listArrays(const fs::path &path) {
  ArraySource file = fileSource(path, Encoding::Npy);
  if (file.byteCount == 0)
    fail("the file is empty");
  std::string start(std::min<uint64_t>(file.byteCount, npyMagic.size()), '\0');
  file.open()->read({reinterpret_cast<uint8_t *>(start.data()), start.size()});
  if (start == npyMagic)
    return {std::move(file)};
  const std::optional<Encoding> named = encodingByExtension(path);
  if (start.starts_with(named == Encoding::Raw ? "PK\3\4" : "PK"))
    return listArchive(path);
  if (named != Encoding::Raw && named != Encoding::Image)
    fail("not a NumPy file; samples must be .npy, .npz, .bin or image files, or a folder of them");
  file.encoding = *named;
  return {std::move(file)};
}

ArraySource withNpyHeader(ArraySource raw, const std::string &header) {
  raw.byteCount += header.size();
  raw.open = [open = std::move(raw.open), header] {
    return std::make_unique<PrefixedStream>(header, open());
  };
  return raw;
}

std::string describe(const ArraySource &array) {
  if (array.nameInFolder.empty())
    return array.encoding == Encoding::Npy ? "array '" + printable(array.name) + "'" : "the file";
  const std::string file = "file '" + printable(array.nameInFolder) + "'";
  return array.encoding == Encoding::Npy && encodingByExtension(array.path) == Encoding::Npz
             ? "array '" + printable(array.name) + "' of " + file
             : file;
}

std::string listNames(std::span<const std::string> names) {
  constexpr size_t longestList = 6;
  std::string list;
  for (const std::string &name : names.first(std::min(names.size(), longestList)))
    list += (list.empty() ? "'" : ", '") + printable(name) + "'";
  return names.size() > longestList ? list + ", ..." : list;
}

} // namespace quantlens::samples
