#include "core/formats/tflite/AppendedZip.h"

#include "core/support/Error.h"

#include <llvm/Support/Endian.h>

#include <vector>

namespace quantlens::tflite {
using llvm::StringRef;
using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

namespace {

constexpr llvm::StringLiteral fileMark = "PK\3\4";
constexpr llvm::StringLiteral directoryEntryMark = "PK\1\2";
constexpr llvm::StringLiteral endMark = "PK\5\6";
constexpr size_t directoryEntrySize = 46;
constexpr size_t endRecordSize = 22;

StringRef textOf(const Bytes &bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

struct Directory {
  /// Where in the data each 32-bit offset stands.
  std::vector<size_t> offsetFields;
  /// Where the archive starts in the data, and where its offsets say that it starts.
  size_t start = 0;
  uint32_t claimedStart = 0;
};

/// Nothing unless `data` ends with a whole zip. Zip64 does not count: it is carried as it is.
std::optional<Directory> readDirectory(StringRef data) {
  const size_t end = data.rfind(endMark);
  if (end == StringRef::npos || end + endRecordSize > data.size())
    return std::nullopt;
  const uint32_t directorySize = read32le(data.data() + end + 12);
  const uint32_t claimedDirectory = read32le(data.data() + end + 16);
  if (directorySize > end)
    return std::nullopt;
  Directory directory{{end + 16}, 0, claimedDirectory};
  for (size_t at = end - directorySize; at < end;) {
    if (at + directoryEntrySize > end || !data.substr(at).starts_with(directoryEntryMark))
      return std::nullopt;
    const char *entry = data.data() + at;
    directory.offsetFields.push_back(at + 42);
    directory.claimedStart = std::min(directory.claimedStart, read32le(entry + 42));
    at += directoryEntrySize + read16le(entry + 28) + read16le(entry + 30) + read16le(entry + 32);
  }
  const size_t filesSize = claimedDirectory - directory.claimedStart;
  if (filesSize > end - directorySize)
    return std::nullopt;
  directory.start = end - directorySize - filesSize;
  return directory;
}

} // namespace

std::optional<AppendedZip> findAppendedZip(const Bytes &file, size_t modelSize) {
  const Bytes tail = file.slice(modelSize, file.size() - modelSize);
  if (const std::optional<Directory> directory = readDirectory(textOf(tail)))
    return AppendedZip{placeZipAt(tail.slice(directory->start, tail.size() - directory->start), 0),
                       directory->claimedStart != 0};
  constexpr size_t mostPadding = 64;
  const size_t start = textOf(tail).take_front(mostPadding).find(fileMark);
  if (start == StringRef::npos)
    return std::nullopt;
  if (!textOf(tail).contains(endMark) || tail.size() - textOf(tail).rfind(endMark) < endRecordSize)
    fail("the file is truncated: the zip of associated files at its end is cut short");
  return AppendedZip{tail.slice(start, tail.size() - start)};
}

Bytes placeZipAt(const Bytes &archive, uint64_t position) {
  Bytes copy = Bytes::copyOf(archive.span());
  const std::optional<Directory> directory = readDirectory(textOf(archive));
  // Past 4 GB the offsets do not fit; readers also accept ones that count from the archive.
  if (!directory || position + archive.size() > UINT32_MAX)
    return copy;
  for (const size_t field : directory->offsetFields) {
    uint8_t *offset = copy.writable<uint8_t>().data() + field;
    llvm::support::endian::write32le(offset, read32le(offset) - directory->claimedStart + position);
  }
  return copy;
}

} // namespace quantlens::tflite
