#include "core/formats/samples/SampleCursor.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

namespace quantlens::samples {

static_assert(std::endian::native == std::endian::little);

static void toRowMajor(const uint8_t *columnMajor, const Shape &shape, size_t width,
                       std::span<uint8_t> target) {
  for (size_t element = 0; element < target.size() / width; ++element) {
    size_t place = 0;
    size_t rest = element;
    for (const int64_t size : shape) {
      place = place * size + rest % size;
      rest /= size;
    }
    std::memcpy(&target[place * width], columnMajor + element * width, width);
  }
}

/// It has no name, so nothing is left behind however the program ends.
static std::unique_ptr<std::fstream> temporaryFile() {
  llvm::SmallString<128> path;
  if (const std::error_code code = llvm::sys::fs::createTemporaryFile("quantlens", "", path))
    fail("it is in Fortran order, and no temporary file can be made to sort it in: {0}",
         code.message());
  auto file = std::make_unique<std::fstream>();
  file->rdbuf()->pubsetbuf(nullptr, 0);
  file->open(path.c_str(), std::ios::in | std::ios::out | std::ios::binary);
  std::error_code ignored;
  std::filesystem::remove(path.c_str(), ignored);
  return file;
}

SampleCursor::SampleCursor(ArraySource source, int64_t sampleCount, size_t tileBytes)
    : source_(std::move(source)), sampleCount_(sampleCount) {
  rewind();
  sampleShape_ = header_.shape;
  if (sampleCount > 1) {
    if (sampleShape_.empty() || sampleShape_.front() != sampleCount)
      fail("the file changed while it was being read");
    sampleShape_.erase(sampleShape_.begin());
  }
  const std::optional<int64_t> count = checkedElementCount(sampleShape_);
  if (!count)
    fail("a sample of shape {0} is too large", formatShape(sampleShape_));
  sampleBytes_ = *count * byteWidthOf(header_.type);
  if (header_.isFortranOrder && sampleCount > 1) {
    const size_t width = byteWidthOf(header_.type);
    pieceBytes_ = std::max<size_t>(1, tileBytes / sampleCount / width) * width;
    writeTiles();
  }
}

void SampleCursor::rewind() {
  stream_ = source_.open();
  header_ = readNpyHeader(*stream_, source_.byteCount);
}

Bytes SampleCursor::next() {
  Bytes sample = Bytes::allocate(sampleBytes_);
  const std::span<uint8_t> bytes = sample.writable<uint8_t>();
  if (tiles_)
    readFromTiles(bytes);
  else
    stream_->read(bytes);
  if (header_.isFortranOrder)
    toRowMajor(std::vector(bytes.begin(), bytes.end()).data(), sampleShape_,
               byteWidthOf(header_.type), bytes);
  if (header_.isBigEndian) {
    const size_t width = byteWidthOf(header_.type);
    for (size_t at = 0; at < bytes.size(); at += width)
      std::ranges::reverse(bytes.subspan(at, width));
  }
  ++position_;
  return sample;
}

void SampleCursor::seek(int64_t sample) {
  if (!tiles_) {
    if (sample < position_) {
      rewind();
      position_ = 0;
    }
    if (sample > position_)
      stream_->skip((sample - position_) * sampleBytes_);
  }
  position_ = sample;
}

void SampleCursor::writeTiles() {
  tiles_ = temporaryFile();
  std::vector<uint8_t> interleaved;
  std::vector<uint8_t> tile;
  const size_t width = byteWidthOf(header_.type);
  for (size_t start = 0; start < sampleBytes_; start += pieceBytes_) {
    // The array holds element 0 of every sample, then element 1 of every sample, and so on.
    const size_t piece = std::min(pieceBytes_, sampleBytes_ - start);
    interleaved.resize(piece * sampleCount_);
    tile.resize(interleaved.size());
    stream_->read(interleaved);
    toRowMajor(interleaved.data(), {sampleCount_, static_cast<int64_t>(piece / width)}, width,
               tile);
    if (!tiles_->write(reinterpret_cast<const char *>(tile.data()), std::ssize(tile)))
      fail("it is in Fortran order, and sorting it in a temporary file failed: {0}; save it with "
           "np.ascontiguousarray",
           std::strerror(errno));
  }
}

void SampleCursor::readFromTiles(std::span<uint8_t> sample) {
  for (size_t start = 0; start < sampleBytes_; start += pieceBytes_) {
    const size_t piece = std::min(pieceBytes_, sampleBytes_ - start);
    tiles_->seekg(static_cast<std::streamoff>(start * sampleCount_ + position_ * piece));
    if (!tiles_->read(reinterpret_cast<char *>(&sample[start]),
                      static_cast<std::streamsize>(piece)))
      fail("its temporary file cannot be read: {0}", std::strerror(errno));
  }
}

} // namespace quantlens::samples
