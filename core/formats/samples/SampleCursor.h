#pragma once

#include "core/formats/samples/NpyHeader.h"

#include <fstream>

namespace quantlens::samples {

/// Reads the samples of one array in turn, each row-major and in this machine's byte order.
class SampleCursor {
public:
  /// The array holds `sampleCount` samples along its first axis, or is one whole sample. A
  /// Fortran-order array interleaves its samples, so it is sorted into a temporary file,
  /// `tileBytes` at a time.
  SampleCursor(ArraySource source, int64_t sampleCount, size_t tileBytes = size_t{2} << 20);

  ElementType type() const { return header_.type; }
  bool atEnd() const { return position_ == sampleCount_; }
  Bytes next();
  /// Going back in a compressed array costs as much as reading up to there.
  void seek(int64_t sample);

private:
  void rewind();
  void writeTiles();
  void readFromTiles(std::span<uint8_t> sample);

  ArraySource source_;
  std::unique_ptr<Stream> stream_;
  NpyHeader header_;
  Shape sampleShape_;
  int64_t sampleCount_;
  int64_t position_ = 0;
  size_t sampleBytes_ = 0;
  /// A tile holds so many bytes of the first sample, then as many of the second, and so on.
  size_t pieceBytes_ = 0;
  /// Null unless the samples are interleaved.
  std::unique_ptr<std::fstream> tiles_;
};

} // namespace quantlens::samples
