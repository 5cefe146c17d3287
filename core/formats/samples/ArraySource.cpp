#include "core/formats/samples/ArraySource.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/Error.h"
#include "core/support/File.h"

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

private:
  std::ifstream file_;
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

void checkReadable(std::error_code code) {
  if (code)
    fail("cannot be read: {0}", code.message());
}

ArraySource fileSource(const fs::path &path) {
  std::error_code code;
  const uint64_t byteCount = fs::file_size(path, code);
  checkReadable(code);
  return {path.stem().string(), byteCount, [path] { return std::make_unique<FileStream>(path); }};
}

std::vector<ArraySource> listFolder(const fs::path &folder) {
  std::vector<ArraySource> arrays;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code)) {
    const std::string name = entry->path().filename().string();
    if (lowerCaseExtension(name) == ".npy" && !name.starts_with('.'))
      arrays.push_back(concerning(name, [&] { return fileSource(entry->path()); }));
  }
  checkReadable(code);
  std::ranges::sort(arrays, [](const ArraySource &left, const ArraySource &right) {
    return llvm::StringRef(left.name).compare_numeric(right.name) < 0;
  });
  return arrays;
}

std::vector<ArraySource> listArchive(const fs::path &path) {
  zip_t *opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (!opened)
    fail("the archive is truncated or damaged");
  const std::shared_ptr<zip_t> archive(opened, zip_discard);

  std::vector<ArraySource> arrays;
  for (int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(opened, index, 0, &entry) != 0)
      fail("the archive is damaged: {0}", zip_strerror(opened));
    llvm::StringRef name = entry.name;
    if (name.consume_back(".npy"))
      arrays.push_back({name.str(), entry.size, [archive, index, size = entry.size] {
                          return std::make_unique<ZipEntryStream>(archive, index, size);
                        }});
  }
  return arrays;
}

} // namespace

std::vector<ArraySource> listArrays(const fs::path &path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    return listFolder(path);

  ArraySource file = fileSource(path);
  if (file.byteCount == 0)
    fail("the file is empty");
  std::string start(std::min<uint64_t>(file.byteCount, npyMagic.size()), '\0');
  file.open()->read({reinterpret_cast<uint8_t *>(start.data()), start.size()});
  if (start.starts_with("PK"))
    return listArchive(path);
  if (start != npyMagic)
    fail("not a NumPy file; samples must be a .npy file, a .npz file or a folder of .npy files");
  return {std::move(file)};
}

} // namespace quantlens::samples
