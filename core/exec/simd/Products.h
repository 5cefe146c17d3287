#pragma once

#include <cstdint>
#include <span>

/// Exact sums of integer products on any CPU: each instruction multiplies neighbouring 16-bit
/// values and adds each pair. Sums wrap at 32 bits.
namespace quantlens::exec::simd {

/// Two 16-bit values that are multiplied together; the first lies in the low half.
using Pair = int32_t;
inline Pair pairOf(int32_t first, int32_t second) {
  return (first & 0xFFFF) | (second << 16);
}

/// Channels are laid out in whole panels, which any instruction set's vectors divide.
inline constexpr int64_t panelWidth = 16;
inline int64_t wholePanels(int64_t channels) {
  return (channels + panelWidth - 1) / panelWidth * panelWidth;
}

struct PairProduct {
  int64_t rows;
  int64_t columns;
  int64_t pairs;
  /// [rows, 2 * pairs], and room for as many 16-bit values.
  const uint8_t *left;
  int16_t *widened;
  /// [panels, pairs, panelWidth]
  const Pair *right;
  /// [rows, columns]
  int32_t *sums;
};
void multiplyPairs(const PairProduct &product);

/// sums[rows] += matrix[rows, columns] x (vector[columns] - zeroPoint)
void addProduct(const int8_t *matrix, std::span<const int8_t> vector, int32_t zeroPoint,
                std::span<int32_t> sums);

/// One row of an image in which each pixel is paired with the one `distance` to its right.
struct PairedRow {
  /// int8, uint8 or int16.
  const void *pixels;
  int64_t valueWidth;
  bool isSigned;
  int64_t width;
  int64_t pixelStep;
  /// How many values to take from each pixel, in whole panels.
  int64_t channels;
  /// Subtracted from each value. Pixels outside the row count as this.
  int32_t zeroPoint;
  /// The pixels that come first in a pair: `first`, `first + step` and so on.
  int64_t first;
  int64_t step;
  int64_t count;
  int64_t distance;
};
/// `pairs` is [count, channels].
void pairUp(const PairedRow &row, Pair *pairs);

/// Two neighbouring taps of a depthwise filter.
struct TapPair {
  /// What they meet at the first pixel.
  const Pair *values;
  const Pair *weights;
};
/// `sums` is [pixels, channels], in whole panels. `pixelStep` leads from one pixel's values to the
/// next one's.
void sumTapPairs(std::span<const TapPair> taps, int64_t pixels, int64_t pixelStep, int64_t channels,
                 int32_t *sums);

} // namespace quantlens::exec::simd
