#pragma once

#include "core/exec/Plane.h"
#include "core/exec/Window.h"

#include <span>

/// The hot float loops, each compiled for several instruction sets and chosen at run time. They
/// trust their arguments, and pass NaN on.
namespace quantlens::exec::simd {

enum class Unary : uint8_t {
  Elu,
  Exp,
  Gelu,
  GeluByTanh,
  HardSwish,
  Logistic,
  Negate,
  Rsqrt,
  Sqrt,
  Tanh
};
/// `input` may be `output`.
void map(Unary function, const float *input, float *output, int64_t count);
void clamp(Clamp bounds, const float *input, float *output, int64_t count);

enum class Binary : uint8_t {
  Add,
  Divide,
  Maximum,
  Minimum,
  Multiply,
  Prelu,
  SquaredDifference,
  Subtract
};
/// The plane's layouts are those of `left`, `right` and `output`. Along a row of more than one
/// column the output steps by 1, and each operand by 0 or 1. `left` may be `output`.
void combine(Binary function, const Plane &plane, const float *left, const float *right,
             float *output, Clamp bounds = {});

struct Extent {
  float min = std::numeric_limits<float>::infinity();
  float max = -std::numeric_limits<float>::infinity();
  /// If so, the other two mean nothing.
  bool hasNaN = false;
};
Extent extentOf(std::span<const float> values);
float sumOf(std::span<const float> values);

/// Writes floor(value * factor), which must fit, for each value but the zeros. Returns their
/// number.
size_t floorNonZeros(std::span<const float> values, float factor, int32_t *floors);

/// The softmax of `beta * input`, for each row of `length` values. `input` may not be `output`.
void softmax(std::span<const float> input, int64_t length, float beta, float *output);

/// Beyond so many, it pays to pack the matrix.
inline constexpr int64_t mostVectors = 8;
/// output[count, rows] += vectors[count, columns] x matrix[rows, columns] transposed. A vector's
/// result does not depend on the others.
void addProduct(const float *matrix, const float *vectors, float *output, int64_t rows,
                int64_t columns, int64_t count = 1);

enum class Windowed : uint8_t { Average, Maximum, WeightedSum };
/// One image, channels last, in which each channel is filtered on its own.
struct WindowedImage {
  WindowAxis rows;
  WindowAxis columns;
  int64_t channels = 0;
  const float *input = nullptr;
  float *output = nullptr;
  Clamp bounds;
  /// Only for a weighted sum: [row taps, column taps, channels], and [channels] or null.
  const float *weights = nullptr;
  const float *bias = nullptr;
};
void slideWindow(Windowed function, const WindowedImage &image);

} // namespace quantlens::exec::simd
