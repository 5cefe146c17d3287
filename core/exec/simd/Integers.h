#pragma once

#include "core/exec/Plane.h"
#include "core/exec/Quantization.h"

/// The hot loops on quantized tensors, each compiled for several instruction sets and chosen at run
/// time. They trust their arguments.
namespace quantlens::exec::simd {

/// Values of int8, uint8 or int16, unless a function says otherwise.
template <typename Void>
struct Typed {
  ElementType type;
  Void *data;

  template <typename T>
  auto *as() const {
    return static_cast<std::conditional_t<std::is_const_v<Void>, const T, T> *>(data);
  }
};
using Source = Typed<const void>;
using Target = Typed<void>;

inline Source sourceAt(const Tensor &tensor, int64_t first = 0) {
  return {tensor.type(), tensor.data<uint8_t>() + first * tensor.width()};
}
inline Target targetAt(Tensor &tensor, int64_t first = 0) {
  return {tensor.type(), tensor.writable<uint8_t>() + first * tensor.width()};
}

/// One scale and zero point for all values, or one for each.
struct Affines {
  const float *scales;
  const int32_t *zeroPoints;
  bool isPerValue = false;
};
/// NaN becomes the zero point.
void quantize(const float *input, Affines affines, Bounds bounds, Target output, int64_t count);
void dequantize(Source input, Affines affines, float *output, int64_t count);

/// Of `input - zeroPoint`. Either side may also be int32.
void requantize(Source input, int32_t zeroPoint, const Requantization &requantization,
                Target output, int64_t count);

/// The same for rows of `length` values, each with a multiplier of its own.
void requantizeRows(const int32_t *input, int64_t length, std::span<const Multiplier> multipliers,
                    int32_t zeroPoint, Target output);

/// output[i] = table[input[i]], for a table of 256.
void lookUp(const uint8_t *table, const uint8_t *input, uint8_t *output, int64_t count);

/// A function of two tensors of one type.
struct Combination {
  enum class Function : uint8_t {
    /// These rescale both operands, shifted left by `headroom`, to a common scale first.
    Add,
    Subtract,
    SquaredDifference,
    Multiply,
    /// Its positive side takes the left multiplier instead of the output's.
    Prelu,
    /// These two take the stored values as they are.
    Maximum,
    Minimum
  };
  struct Operand {
    int32_t zeroPoint = 0;
    Multiplier multiplier;
  };

  Function function;
  Operand left;
  Operand right;
  int headroom = 0;
  Requantization output;
};
void combine(const Combination &combination, Source left, Source right, Target output,
             int64_t count);

enum class Fold : uint8_t { Sum, Maximum, Minimum };
/// Folds `input` into `results`. The plane's layouts are theirs; along a row the input steps by 1,
/// and the results by 0 or 1.
void fold(Fold function, const Plane &plane, int32_t *results, Source input);

/// For each row of `length` values, sets its `results` to `table[peak - value]`, where `peak` is
/// its largest value, and its entry of `sums` to their sum, each rounded to `droppedBits` fewer
/// bits.
void lookUpBelowPeak(const int32_t *table, Source input, int64_t length, int droppedBits,
                     int32_t *results, std::span<int32_t> sums);

/// One image, channels last.
struct PooledImage {
  WindowAxis rows;
  WindowAxis columns;
  int64_t channels = 0;
  Bounds bounds;
  /// Or else the maximum.
  bool isAverage = false;
};
void pool(const PooledImage &image, Source input, Target output);

/// Where a position of a resized image lies between two of the original.
struct Blend {
  int64_t low = 0;
  int64_t high = 0;
  /// The share of `high`. For int8 and int16 it is a multiple of 1 / 1024.
  float weight = 0;
};
struct ResizedImage {
  std::span<const Blend> rows;
  std::span<const Blend> columns;
  int64_t inputColumns = 0;
  int64_t channels = 0;
};
void resizeBilinear(const ResizedImage &image, Source input, Target output);

} // namespace quantlens::exec::simd
