#include "core/formats/tensorflow/Checkpoint.h"

#include "core/support/Error.h"
#include "core/support/File.h"

#include <llvm/Support/DataExtractor.h>

#include <array>
#include <bit>

namespace quantlens::tensorflow {
using llvm::StringRef;

namespace {

[[noreturn]] void failDamaged() {
  fail("the checkpoint's index is damaged");
}

/// Reads from the front of some bytes, and throws an Error past their end.
class Reader {
public:
  explicit Reader(StringRef data) : data_(data, /*IsLittleEndian=*/true, /*AddressSize=*/8) {}

  bool isAtEnd() const { return offset_ == data_.size(); }
  uint64_t varint() { return read(&llvm::DataExtractor::getULEB128); }
  uint32_t word() { return read(&llvm::DataExtractor::getU32); }
  uint64_t doubleWord() { return read(&llvm::DataExtractor::getU64); }
  StringRef bytes(uint64_t count) {
    if (count > data_.size() - offset_)
      failDamaged();
    return data_.getBytes(&offset_, count);
  }

private:
  template <typename T>
  T read(T (llvm::DataExtractor::*get)(uint64_t *, llvm::Error *) const) {
    const uint64_t before = offset_;
    const T value = (data_.*get)(&offset_, nullptr);
    if (offset_ == before)
      failDamaged();
    return value;
  }

  llvm::DataExtractor data_;
  uint64_t offset_ = 0;
};

using EntryVisitor = llvm::function_ref<void(const std::string &key, StringRef value)>;

/// Visits the block whose offset and size `handle` reads. A block holds entries, each of which
/// shares the start of its key with the one before, and then a counted list of positions for
/// searching, which a full scan has no use for.
void forEachEntry(StringRef file, Reader &handle, EntryVisitor visit) {
  Reader reader(file);
  reader.bytes(handle.varint());
  const StringRef block = reader.bytes(handle.varint());
  if (reader.bytes(1).front() != 0)
    fail("the checkpoint's index is compressed or damaged");
  const uint64_t listSize = (uint64_t{Reader(block.take_back(4)).word()} + 1) * 4;
  if (listSize > block.size())
    failDamaged();
  std::string key;
  for (Reader entries(block.drop_back(listSize)); !entries.isAtEnd();) {
    const uint64_t shared = entries.varint();
    const uint64_t added = entries.varint();
    const uint64_t valueSize = entries.varint();
    if (shared > key.size())
      failDamaged();
    key.resize(shared);
    key += entries.bytes(added);
    visit(key, entries.bytes(valueSize));
  }
}

/// The table ends in a footer that leads to its index block, whose values lead to the data blocks.
void forEachRow(StringRef file, EntryVisitor visit) {
  constexpr size_t footerSize = 48;
  constexpr uint64_t magic = 0xdb4775248b80fb57;
  if (file.size() < footerSize || Reader(file.take_back(sizeof magic)).doubleWord() != magic)
    failDamaged();
  Reader footer(file.take_back(footerSize));
  // The first handle leads to filters, which checkpoints do not use.
  footer.varint();
  footer.varint();
  forEachEntry(file, footer, [&](const std::string &, StringRef value) {
    Reader handle(value);
    forEachEntry(file, handle, visit);
  });
}

/// CRC-32C, rotated and offset as checkpoints store it.
uint32_t checksumOf(const Bytes &data) {
  static constexpr auto table = [] {
    std::array<uint32_t, 256> remainders{};
    for (uint32_t byte = 0; byte < remainders.size(); ++byte) {
      uint32_t &remainder = remainders[byte] = byte;
      for (int bit = 0; bit < 8; ++bit)
        remainder = remainder >> 1 ^ (remainder & 1 ? 0x82f63b78 : 0);
    }
    return remainders;
  }();
  uint32_t crc = ~0U;
  for (const uint8_t byte : data.span())
    crc = crc >> 8 ^ table[(crc ^ byte) & 0xff];
  return std::rotr(~crc, 15) + 0xa282ead8;
}

} // namespace

Checkpoint::Checkpoint(std::filesystem::path prefix) : prefix_(std::move(prefix)) {
  const Bytes index = readFile(prefix_.string() + ".index");
  forEachRow({index.as<char>().data(), index.size()},
             [&](const std::string &key, StringRef value) { entries_[key] = value; });
  if (!contains("") || !header_.ParseFromString(entries_[""]))
    failDamaged();
  if (header_.is_big_endian())
    fail("the checkpoint was written by a big-endian machine");
}

const Bytes &Checkpoint::shard(int32_t number) {
  if (!shards_.contains(number))
    shards_[number] = readFile(
        formatted("{0}.data-{1:d5}-of-{2:d5}", prefix_.string(), number, header_.num_shards()));
  return shards_[number];
}

mlir::ElementsAttr Checkpoint::read(const std::string &key, mlir::MLIRContext *context) {
  wire::BundleEntry entry;
  if (!contains(key))
    fail("the checkpoint has no value for it");
  if (!entry.ParseFromString(entries_[key]))
    failDamaged();
  if (!entry.slices().empty())
    fail("it is stored in partitions, which cannot be read");
  const std::span<const uint8_t> file = shard(entry.shard_id()).span();
  const auto offset = static_cast<uint64_t>(entry.offset());
  if (offset > file.size() || static_cast<uint64_t>(entry.size()) > file.size() - offset)
    fail("the checkpoint's data file is cut short");
  // Copied to be aligned, and so that the optimizer's state around it can be freed.
  const Bytes data = Bytes::copyOf(file.subspan(offset, entry.size()));
  const mlir::ElementsAttr value =
      elementsFrom(tensorTypeFrom(entry.shape(), typeFrom(entry.dtype(), context)), data);
  if (checksumOf(data) != entry.crc32c())
    fail("its data in the checkpoint is damaged");
  return value;
}

} // namespace quantlens::tensorflow
