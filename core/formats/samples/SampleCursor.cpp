#include "core/formats/samples/SampleCursor.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace quantlens::samples {

static_assert(std::endian::native == std::endian::little);

/// The row-major place of the element that comes `index`th in column-major order.
static size_t rowMajorIndex(size_t index, const Shape &shape) {
  size_t place = 0;
  for (const int64_t size : shape) {
    place = place * size + index % size;
    index /= size;
  }
  return place;
}

SampleCursor::SampleCursor(ArraySource source, int64_t sampleCount, size_t blockBytes)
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
  samplesPerBlock_ = std::max<size_t>(1, blockBytes / std::max<size_t>(1, sampleBytes_));
}

void SampleCursor::rewind() {
  stream_ = source_.open();
  header_ = readNpyHeader(*stream_, source_.byteCount);
}

Bytes SampleCursor::next() {
  Bytes sample = header_.isFortranOrder ? nextInterleaved() : Bytes::allocate(sampleBytes_);
  const std::span<uint8_t> bytes = sample.writable<uint8_t>();
  if (!header_.isFortranOrder)
    stream_->read(bytes);
  if (header_.isBigEndian) {
    const size_t width = byteWidthOf(header_.type);
    for (size_t at = 0; at < bytes.size(); at += width)
      std::ranges::reverse(bytes.subspan(at, width));
  }
  ++position_;
  return sample;
}

void SampleCursor::seek(int64_t sample) {
  if (!header_.isFortranOrder) {
    if (sample < position_) {
      rewind();
      position_ = 0;
    }
    if (sample > position_)
      stream_->skip((sample - position_) * sampleBytes_);
  }
  position_ = sample;
}

Bytes SampleCursor::nextInterleaved() {
  if (blockStart_ < 0 || position_ < blockStart_ || position_ >= blockStart_ + samplesPerBlock_)
    readBlock();
  return Bytes::copyOf(
      block_.span().subspan((position_ - blockStart_) * sampleBytes_, sampleBytes_));
}

void SampleCursor::readBlock() {
  if (blockStart_ >= 0)
    rewind();
  blockStart_ = position_ - position_ % samplesPerBlock_;
  const size_t width = byteWidthOf(header_.type);
  const int64_t end = std::min(blockStart_ + samplesPerBlock_, sampleCount_);
  block_ = {};
  block_ = Bytes::allocate((end - blockStart_) * sampleBytes_);
  uint8_t *block = block_.writable<uint8_t>().data();

  // The file holds element 0 of every sample, then element 1 of every sample, and so on.
  constexpr int64_t samplesPerRead = 1 << 16;
  std::vector<uint8_t> run(std::min(samplesPerRead, sampleCount_) * width);
  for (size_t element = 0; element < sampleBytes_ / width; ++element) {
    uint8_t *target = block + rowMajorIndex(element, sampleShape_) * width;
    for (int64_t first = 0; first < sampleCount_; first += samplesPerRead) {
      const int64_t last = std::min(first + samplesPerRead, sampleCount_);
      stream_->read({run.data(), (last - first) * width});
      for (int64_t sample = std::max(first, blockStart_); sample < std::min(last, end); ++sample)
        std::memcpy(target + (sample - blockStart_) * sampleBytes_, &run[(sample - first) * width],
                    width);
    }
  }
}

} // namespace quantlens::samples
