#pragma once

#include "core/exec/FixedPoint.h"
#include "core/exec/Window.h"
#include "core/support/Elements.h"

#include <span>

/// From sums of integer products to a layer's results.
namespace quantlens::exec::simd {

/// Some of a layer's sums, with a row for each pixel and a column for each output channel. Each is
/// yet to be lessened by `zeroPoint * weightSums[column]`.
struct SumBlock {
  int64_t firstRow = 0;
  int64_t rows = 0;
  int64_t firstColumn = 0;
  int64_t columns = 0;
  /// int64 if `isWide`, and otherwise int32.
  const void *sums = nullptr;
  int64_t rowStep = 0;
  bool isWide = false;
  int64_t zeroPoint = 0;
  /// From column 0 on.
  const int32_t *weightSums = nullptr;
};

/// Each list has a value for each channel.
struct ChannelRequantization {
  int64_t channels;
  /// Of the sums' type.
  const void *bias;
  /// The parts of the multipliers.
  const int32_t *mantissas;
  const int32_t *exponents;
  int32_t zeroPoint;
  Bounds bounds;
  /// int8, uint8, int16 or int32.
  ElementType type;
};
/// Writes the block's part of `output`, which is [rows, channels].
void requantizeSums(const SumBlock &block, const ChannelRequantization &how, void *output);

struct ChannelDequantization {
  int64_t channels;
  const float *bias;
  const float *weightScales;
  /// How each row of the input was quantized; a single one stands for all. The zero points add to
  /// the block's.
  std::span<const Affine> rows;
  Clamp bounds;
};
/// Writes the block's part of `output`, which is [rows, channels]. The block must not be wide.
void dequantizeSums(const SumBlock &block, const ChannelDequantization &how, float *output);

/// Sums that make up one byte of larger ones.
struct PartialSums {
  const int32_t *sums;
  int64_t rows;
  int64_t columns;
  /// Added to each sum of a row; may be null.
  const int64_t *rowTerms;
  int shift;
  /// The totals hold nothing yet.
  bool isFirst;
};
/// totals += (sums + rowTerms) << shift, in int64 if `isWide` and otherwise in int32.
void addPartialSums(const PartialSums &part, bool isWide, void *totals);

/// The sum of the first `length` bytes of each row.
void sumRows(const uint8_t *bytes, int64_t rowStep, int64_t length, std::span<int64_t> sums);
void sumRows(const int8_t *bytes, int64_t rowStep, int64_t length, std::span<int64_t> sums);

/// stored = round(real * factor) + zeroPoint, within int8.
void quantizeBytes(std::span<const float> real, float factor, int32_t zeroPoint, int8_t *stored);

} // namespace quantlens::exec::simd
