#pragma once

#include "core/formats/samples/NpyHeader.h"

namespace quantlens::samples {

/// Reads the samples of one array in turn, each row-major and in this machine's byte order.
class SampleCursor {
public:
  /// The array holds `sampleCount` samples along its first axis, or is one whole sample. A
  /// Fortran-order array interleaves its samples, so it is read once per `blockBytes` of them.
  SampleCursor(ArraySource source, int64_t sampleCount, size_t blockBytes = size_t{32} << 20);

  ElementType type() const { return header_.type; }
  bool atEnd() const { return position_ == sampleCount_; }
  Bytes next();
  /// Going back in a compressed array costs as much as reading up to there.
  void seek(int64_t sample);

private:
  void rewind();
  Bytes nextInterleaved();
  void readBlock();

  ArraySource source_;
  std::unique_ptr<Stream> stream_;
  NpyHeader header_;
  Shape sampleShape_;
  int64_t sampleCount_;
  int64_t position_ = 0;
  size_t sampleBytes_ = 0;
  int64_t samplesPerBlock_ = 1;
  Bytes block_;
  /// The first sample in `block_`; negative if there is none yet.
  int64_t blockStart_ = -1;
};

} // namespace quantlens::samples
