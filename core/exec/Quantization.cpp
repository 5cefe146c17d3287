#include "core/exec/Quantization.h"

#include "core/exec/simd/Integers.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quantlens::exec {
namespace {

/// Old converters gave a bias the axis of its weights, so another axis of the right size will do.
AxisSplit channelsOf(ShapeRef shape, const quant::Params &params) {
  const int64_t count = std::ssize(params.scales);
  if (params.zeroPoints.size() > 1 && std::ssize(params.zeroPoints) != count)
    fail("it has {0} for {1}", formatCount(params.zeroPoints.size(), "zero point"),
         formatCount(count, "scale"));
  const int64_t given = params.axis.value_or(0);
  const int64_t rank = std::ssize(shape);
  const bool exists = given >= -rank && given < rank;
  if (!exists || shape[resolveAxis(given, rank)] != count)
    for (int64_t axis = rank - 1; axis >= 0; --axis)
      if (shape[axis] == count)
        return {shape, static_cast<size_t>(axis)};
  const AxisSplit channels(shape, resolveAxis(given, rank));
  if (channels.size != count)
    fail("it has {0} for {1}", formatCount(count, "scale"), formatCount(channels.size, "channel"));
  return channels;
}

/// Calls `visit(first, count, affines)` for runs of elements that cover the tensor.
void forEachRun(const Tensor &tensor, const TensorInfo &info,
                llvm::function_ref<void(int64_t, int64_t, simd::Affines)> visit) {
  if (!info.params || info.params->scales.size() < 2) {
    const Affine affine = affineOf(info);
    return visit(0, tensor.count(), {&affine.scale, &affine.zeroPoint});
  }
  const quant::Params &params = *info.params;
  const AxisSplit channels = concerning("tensor '" + printable(info.name) + "'",
                                        [&] { return channelsOf(tensor.shape(), params); });
  // A channel of few elements would not fill the vectors, so each of those gets its own entry.
  const bool isPerValue = channels.inner < 32;
  std::vector<float> scales;
  std::vector<int32_t> zeroPoints;
  for (const auto [channel, scale] : llvm::enumerate(params.scales)) {
    const size_t copies = isPerValue ? channels.inner : 1;
    const size_t known = params.zeroPoints.size();
    scales.insert(scales.end(), copies, static_cast<float>(scale));
    zeroPoints.insert(zeroPoints.end(), copies,
                      known == 0 ? 0 : static_cast<int32_t>(params.zeroPoints[channel % known]));
  }
  const int64_t length = isPerValue ? channels.size * channels.inner : channels.inner;
  for (int64_t first = 0; first < tensor.count(); first += length) {
    const int64_t channel = isPerValue ? 0 : first / length % channels.size;
    visit(first, length, {&scales[channel], &zeroPoints[channel], isPerValue});
  }
}

Affine affineAt(simd::Affines affines, int64_t index) {
  const int64_t at = affines.isPerValue ? index : 0;
  return {affines.scales[at], affines.zeroPoints[at]};
}

} // namespace

Affine affineOf(const TensorInfo &info) {
  if (!info.params || info.params->scales.empty())
    return {};
  const std::vector<int64_t> &zeroPoints = info.params->zeroPoints;
  return {static_cast<float>(info.params->scales.front()),
          zeroPoints.empty() ? 0 : static_cast<int32_t>(zeroPoints.front())};
}

Bounds boundsOf(ElementType type) {
  if (bitWidthOf(type) >= 32)
    return {};
  const quant::Storage storage = quant::Storage::of(bitWidthOf(type), isSignedInteger(type));
  return {static_cast<int32_t>(storage.min), static_cast<int32_t>(storage.max)};
}

Bounds storedBounds(Clamp activation, const TensorInfo &output) {
  const Affine affine = affineOf(output);
  const Bounds all = boundsOf(output.type);
  return {std::isinf(activation.low) ? all.low : affine.quantize(activation.low, all),
          std::isinf(activation.high) ? all.high : affine.quantize(activation.high, all)};
}

Bounds boundsOf(const TensorInfo &info) {
  const Bounds all = boundsOf(info.type);
  if (!info.params)
    return all;
  return {all.clamp(info.params->storage.min), all.clamp(info.params->storage.max)};
}

void quantize(const Tensor &real, const TensorInfo &info, Tensor &stored) {
  if (isStored(stored.type()))
    return forEachRun(real, info, [&](int64_t first, int64_t count, simd::Affines affines) {
      simd::quantize(real.data() + first, affines, boundsOf(info), simd::targetAt(stored, first),
                     count);
    });
  // What remains is mostly biases, which doubles hold well enough.
  const quant::Storage storage =
      info.params ? info.params->storage
                  : quant::Storage::of(bitWidthOf(info.type), isSignedInteger(info.type));
  std::vector<double> wide(real.count());
  forEachRun(real, info, [&](int64_t first, int64_t count, simd::Affines affines) {
    for (int64_t i = 0; i < count; ++i) {
      const Affine affine = affineAt(affines, i);
      const double steps = std::round(real.data()[first + i] / affine.scale);
      wide[first + i] = std::clamp(steps + affine.zeroPoint, static_cast<double>(storage.min),
                                   static_cast<double>(storage.max));
    }
  });
  convertElements(ElementType::Float64, wide.data(), stored.type(), stored.writable(), wide.size());
}

void dequantize(const Tensor &stored, const TensorInfo &info, Tensor &real) {
  if (isStored(stored.type()))
    return forEachRun(stored, info, [&](int64_t first, int64_t count, simd::Affines affines) {
      simd::dequantize(simd::sourceAt(stored, first), affines, real.writable() + first, count);
    });
  std::vector<double> wide(stored.count());
  convertElements(stored.type(), stored.data(), ElementType::Float64, wide.data(), wide.size());
  forEachRun(stored, info, [&](int64_t first, int64_t count, simd::Affines affines) {
    for (int64_t i = 0; i < count; ++i) {
      const Affine affine = affineAt(affines, i);
      real.writable()[first + i] =
          static_cast<float>(affine.scale * (wide[first + i] - affine.zeroPoint));
    }
  });
}

} // namespace quantlens::exec
