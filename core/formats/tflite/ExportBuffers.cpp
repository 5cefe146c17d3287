#include "core/formats/tflite/ModelWriter.h"
#include "core/support/Parallel.h"

// Weights are never copied into the FlatBuffer under way. They follow it in the file: by offset, or
// else as ordinary vectors, which may lie anywhere behind the table that points to them.
namespace quantlens::tflite {
using flatbuffers::Offset;
using flatbuffers::uoffset_t;

namespace {

constexpr size_t dataAlignment = 16;
/// XNNPACK reads so far past the end of weights, which must not be the end of a mapped file.
constexpr size_t overread = 16;

bool followsFlatBuffer(const BufferData &data, bool byOffset) {
  constexpr size_t mostBytesInside = 1024;
  return data.deferred || data.size() > (byOffset ? 0 : mostBytesInside);
}

/// Tells each buffer's table where its data will be. Returns those places, with 0 for data that is
/// in the FlatBuffer, and then the end of the last.
std::vector<size_t> placeData(ModelWriter &writer, bool byOffset) {
  uint8_t *start = writer.builder().GetBufferPointer();
  size_t end = writer.builder().GetSize();
  std::vector<size_t> places;
  for (const auto [index, data] : llvm::enumerate(writer.buffers())) {
    size_t &place = places.emplace_back();
    if (!followsFlatBuffer(data, byOffset))
      continue;
    place = llvm::alignTo(end + (byOffset ? 0 : sizeof(uoffset_t)), dataAlignment);
    end = place + data.size();
    wire::Buffer *entry = wire::GetMutableModel(start)->mutable_buffers()->GetMutableObject(index);
    if (byOffset) {
      entry->mutate_offset(place);
    } else {
      uint8_t *field =
          reinterpret_cast<flatbuffers::Table *>(entry)->GetAddressOf(wire::Buffer::VT_DATA);
      flatbuffers::WriteScalar<uoffset_t>(field, place - sizeof(uoffset_t) - (field - start));
    }
  }
  places.push_back(end);
  return places;
}

} // namespace

Offset<flatbuffers::Vector<Offset<wire::Buffer>>> exportBuffers(ModelWriter &writer,
                                                                bool byOffset) {
  flatbuffers::FlatBufferBuilder &builder = writer.builder();
  std::vector<Offset<wire::Buffer>> entries;
  for (const BufferData &data : writer.buffers()) {
    // Both kinds of place are known only once the FlatBuffer is whole; any value holds the field.
    if (data.size() == 0 || byOffset) {
      entries.push_back(wire::CreateBuffer(builder, 0, data.size() == 0 ? 0 : 1, data.size()));
    } else if (followsFlatBuffer(data, byOffset)) {
      entries.push_back(wire::CreateBuffer(builder, builder.GetSize()));
    } else {
      builder.ForceVectorAlignment(data.size(), 1, dataAlignment);
      entries.push_back(
          wire::CreateBuffer(builder, builder.CreateVector(data.bytes.data(), data.size())));
    }
  }
  return builder.CreateVector(entries);
}

bool fitsOneFlatBuffer(ModelWriter &writer) {
  constexpr size_t overheadPerBuffer = 64;
  constexpr size_t roomForTheRest = 1 << 20;
  size_t size = writer.builder().GetSize() + roomForTheRest;
  for (const BufferData &data : writer.buffers())
    size += data.size() + overheadPerBuffer;
  return size < FLATBUFFERS_MAX_BUFFER_SIZE;
}

size_t writeFile(ModelWriter &writer, bool byOffset, llvm::raw_ostream &out, const Job &job) {
  const std::vector<size_t> places = placeData(writer, byOffset);
  size_t position = 0;
  const auto write = [&](const void *data, size_t size) {
    out.write(static_cast<const char *>(data), size);
    position += size;
  };
  const auto padTo = [&](size_t place) {
    out.write_zeros(place - position);
    position = place;
  };
  write(writer.builder().GetBufferPointer(), writer.builder().GetSize());
  if (position == places.back())
    return position;

  Bytes produced = Bytes::allocate(pieceSize);
  for (const auto [data, place] : llvm::zip(writer.buffers(), places)) {
    if (place == 0)
      continue;
    if (!byOffset) {
      const auto length = flatbuffers::EndianScalar<uoffset_t>(data.size());
      padTo(place - sizeof length);
      write(&length, sizeof length);
    }
    padTo(place);
    for (size_t offset = 0; offset < data.size(); offset += pieceSize) {
      constexpr int megabyteShift = 20;
      job.report("Writing the model", position >> megabyteShift, places.back() >> megabyteShift);
      const size_t size = std::min(pieceSize, data.size() - offset);
      if (data.deferred)
        data.deferred->produce(offset, produced.writable<uint8_t>().first(size));
      write(data.deferred ? produced.data() : data.bytes.data() + offset, size);
    }
  }
  padTo(llvm::alignTo(position + overread, dataAlignment));
  return position;
}

} // namespace quantlens::tflite
