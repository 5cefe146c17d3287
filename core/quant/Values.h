#pragma once

#include "core/quant/Params.h"
#include "core/support/Bytes.h"

#include <cmath>
#include <span>

/// The contents of constants: their ranges, and their values as integers and back.
namespace quantlens::quant {

/// Row-major values with their shape.
struct FloatTensor {
  std::span<const float> values;
  std::span<const int64_t> shape;
};

/// False for NaN, for infinity, and for the huge numbers that converters and kernels put in
/// infinity's place: a range that holds one has no step left for anything else.
inline bool isBounded(float value) {
  return std::abs(value) < 1e30F;
}
std::optional<size_t> firstUnbounded(std::span<const float> values);

/// One range for each channel along `axis`, or one for the whole tensor.
std::vector<Range> rangesOf(FloatTensor tensor, std::optional<int32_t> axis);

/// The type that fits a constant's contents. Signed, narrow storage makes it symmetric.
Params paramsForConstant(FloatTensor tensor, Storage storage, std::optional<int32_t> axis);

/// The TensorFlow Lite converter multiplies by the scale's reciprocal in float32, and so rounds
/// some values the other way.
enum class Arithmetic { Double, Float32 };

/// The stored integers, laid out as in a .tflite buffer: 4-bit ones go two to a byte.
Bytes quantizeValues(FloatTensor tensor, const Params &params,
                     Arithmetic arithmetic = Arithmetic::Double);

/// float32 values for what `quantizeValues` gave.
Bytes dequantizeValues(const Bytes &stored, std::span<const int64_t> shape, const Params &params);

} // namespace quantlens::quant
