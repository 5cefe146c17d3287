#include "core/formats/samples/NpzWriter.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

#include <zlib.h>

#include <mutex>

namespace quantlens::samples {
namespace {

/// A zip record: little-endian fields of the given widths.
class Record {
public:
  Record &u16(uint64_t value) { return append(value, 2); }
  Record &u32(uint64_t value) { return append(value, 4); }
  Record &u64(uint64_t value) { return append(value, 8); }
  Record &text(std::string_view text) {
    bytes_ += text;
    return *this;
  }
  const std::string &bytes() const { return bytes_; }

private:
  Record &append(uint64_t value, int width) {
    for (int i = 0; i < width; ++i)
      bytes_.push_back(static_cast<char>(value >> (8 * i)));
    return *this;
  }

  std::string bytes_;
};

// Sizes and offsets always stand in zip64 fields, so small and huge files take the same path.
constexpr uint32_t seeZip64 = 0xFFFFFFFF;
constexpr uint16_t zip64Version = 45;
constexpr uint16_t zip64FieldTag = 1;

struct Entry {
  std::string fileName;
  ElementType type = ElementType::Float32;
  Shape sampleShape;
  uint64_t headerOffset = 0;
  uint64_t elementsOffset = 0;
  uint64_t byteCount = 0;
  uint32_t checksum = 0;

  /// A CRC is linear: that of the whole is the XOR of its parts' CRCs, each shifted to its place.
  void addToChecksum(const void *part, size_t size, uint64_t bytesAfter) {
    checksum ^= crc32_combine(crc32_z(0, static_cast<const Bytef *>(part), size), 0, bytesAfter);
  }

  /// The fields that the local and the central header share, up to the name's length.
  Record &describeIn(Record &record) const {
    constexpr uint16_t utf8Name = 1 << 11;
    constexpr uint16_t firstOfJanuary1980 = 0x21;
    record.u16(zip64Version).u16(utf8Name).u16(/*stored*/ 0).u16(0).u16(firstOfJanuary1980);
    return record.u32(checksum).u32(seeZip64).u32(seeZip64).u16(fileName.size());
  }

  std::string localHeader() const {
    Record record;
    describeIn(record.text("PK\3\4")).u16(20).text(fileName);
    return record.u16(zip64FieldTag).u16(16).u64(byteCount).u64(byteCount).bytes();
  }

  std::string centralHeader() const {
    Record record;
    describeIn(record.text("PK\1\2").u16(zip64Version)).u16(28);
    record.u16(/*comment*/ 0).u16(/*disk*/ 0).u16(0).u32(/*attributes*/ 0).u32(seeZip64);
    record.text(fileName).u16(zip64FieldTag).u16(24);
    return record.u64(byteCount).u64(byteCount).u64(headerOffset).bytes();
  }
};

class Archive {
public:
  Archive(llvm::raw_pwrite_stream &file, std::span<const std::string> names, size_t sampleCount)
      : file_(file), names_(names), sampleCount_(sampleCount) {}

  void put(size_t sample, std::span<const Array> arrays) {
    const std::scoped_lock lock(mutex_);
    for (size_t i = entries_.size(); i < arrays.size(); ++i)
      reserve(names_[i], arrays[i]);
    for (const auto [name, entry, array] : llvm::zip_equal(names_, entries_, arrays)) {
      if (array.shape != entry.sampleShape || array.type != entry.type)
        fail("tensor '{0}' has shape {1} for one sample and {2} for another, so its values do not "
             "form one array",
             printable(name), formatShape(std::min(array.shape, entry.sampleShape)),
             formatShape(std::max(array.shape, entry.sampleShape)));
      const size_t size = array.data.size();
      file_.pwrite(reinterpret_cast<const char *>(array.data.data()), size,
                   entry.elementsOffset + sample * size);
      entry.addToChecksum(array.data.data(), size, (sampleCount_ - 1 - sample) * size);
    }
  }

  void finish() {
    const uint64_t directoryStart = file_.tell();
    for (const Entry &entry : entries_) {
      const std::string local = entry.localHeader();
      file_.pwrite(local.data(), local.size(), entry.headerOffset);
      file_ << entry.centralHeader();
    }
    const uint64_t directoryEnd = file_.tell();
    Record end;
    end.text("PK\6\6").u64(44).u16(zip64Version).u16(zip64Version).u32(0).u32(0);
    end.u64(entries_.size()).u64(entries_.size());
    end.u64(directoryEnd - directoryStart).u64(directoryStart);
    end.text("PK\6\7").u32(0).u64(directoryEnd).u32(/*disks*/ 1);
    // NumPy knows an archive without entries only by its starting with the plain end record.
    if (entries_.empty())
      end = {};
    const uint32_t marker = entries_.empty() ? 0 : seeZip64;
    end.text("PK\5\6").u16(0).u16(0).u16(marker).u16(marker).u32(marker).u32(marker).u16(0);
    file_ << end.bytes();
  }

private:
  /// Appends an entry with room for every sample.
  void reserve(const std::string &name, const Array &first) {
    Entry entry{printable(name) + ".npy", first.type, first.shape, file_.tell()};
    if (!hasNpyType(first.type) || entry.fileName.size() > UINT16_MAX)
      fail("tensor '{0}' ({1}) has a type or a name that a .npz file cannot hold",
           printable(name.substr(0, 200)), nameOf(first.type));
    Shape shape = first.shape;
    shape.insert(shape.begin(), static_cast<int64_t>(sampleCount_));
    const std::string header = encodeNpyHeader(first.type, shape);
    const uint64_t elementBytes = sampleCount_ * first.data.size();
    entry.byteCount = header.size() + elementBytes;
    entry.addToChecksum(header.data(), header.size(), elementBytes);

    file_ << entry.localHeader() << header;
    entry.elementsOffset = file_.tell();
    static const std::string zeros(1 << 16, '\0');
    for (uint64_t done = 0; done < elementBytes; done += zeros.size())
      file_.write(zeros.data(), std::min<uint64_t>(zeros.size(), elementBytes - done));
    entries_.push_back(std::move(entry));
  }

  llvm::raw_pwrite_stream &file_;
  std::span<const std::string> names_;
  size_t sampleCount_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
};

} // namespace

void writeNpz(const std::filesystem::path &path, std::span<const std::string> names,
              size_t sampleCount, llvm::function_ref<void(PutSample)> produce) {
  writeFileAtomically(path, [&](llvm::raw_pwrite_stream &file) {
    Archive archive(file, names, sampleCount);
    produce([&](size_t sample, std::span<const Array> arrays) { archive.put(sample, arrays); });
    archive.finish();
  });
}

} // namespace quantlens::samples
