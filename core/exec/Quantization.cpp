#include "core/exec/Quantization.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cmath>

namespace quantlens::exec {
namespace {

/// Elements that are converted together, each with its own channel's parameters.
struct Block {
  static constexpr int64_t capacity = 256;

  int64_t first = 0;
  int64_t length = 0;
  std::array<float, capacity> scales;
  std::array<double, capacity> zeroPoints;
  std::array<double, capacity> stored;
};

AxisSplit channelsOf(ShapeRef shape, const quant::Params &params) {
  if (params.scales.size() == 1)
    return {{1, elementCount(shape)}, 0};
  const AxisSplit channels(shape, resolveAxis(params.axis.value_or(0), shape.size()));
  if (channels.size != std::ssize(params.scales))
    fail("it has {0} for {1}", formatCount(params.scales.size(), "scale"),
         formatCount(channels.size, "channel"));
  return channels;
}

void forEachBlock(ShapeRef shape, const TensorInfo &info, llvm::function_ref<void(Block &)> visit) {
  const AxisSplit channels = concerning("tensor '" + printable(info.name) + "'", [&] {
    if (!info.params)
      fail("it is {0} with no scale", nameOf(info.type));
    if (info.params->zeroPoints.size() > 1 &&
        info.params->zeroPoints.size() != info.params->scales.size())
      fail("it has {0} for {1}", formatCount(info.params->zeroPoints.size(), "zero point"),
           formatCount(info.params->scales.size(), "scale"));
    return channelsOf(shape, *info.params);
  });
  const std::vector<int64_t> &zeroPoints = info.params->zeroPoints;

  Block block;
  const int64_t count = elementCount(shape);
  for (; block.first < count; block.first += Block::capacity) {
    block.length = std::min(Block::capacity, count - block.first);
    for (int64_t i = 0; i < block.length;) {
      const int64_t run = (block.first + i) / channels.inner;
      const size_t channel = run % channels.size;
      const int64_t length = std::min(block.length, (run + 1) * channels.inner - block.first) - i;
      const int64_t zeroPoint = zeroPoints.empty() ? 0 : zeroPoints[channel % zeroPoints.size()];
      std::fill_n(&block.scales[i], length, static_cast<float>(info.params->scales[channel]));
      std::fill_n(&block.zeroPoints[i], length, static_cast<double>(zeroPoint));
      i += length;
    }
    visit(block);
  }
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

void quantize(const Tensor &real, const TensorInfo &info, Tensor &stored) {
  forEachBlock(real.shape(), info, [&](Block &block) {
    const auto lowest = static_cast<double>(info.params->storage.min);
    const auto highest = static_cast<double>(info.params->storage.max);
    for (int64_t i = 0; i < block.length; ++i) {
      const float steps = std::round(real.data()[block.first + i] / block.scales[i]);
      block.stored[i] = std::min(std::max(steps + block.zeroPoints[i], lowest), highest);
    }
    convertElements(ElementType::Float64, block.stored.data(), stored.type(),
                    stored.writable<uint8_t>() + block.first * stored.width(), block.length);
  });
}

void dequantize(const Tensor &stored, const TensorInfo &info, Tensor &real) {
  forEachBlock(stored.shape(), info, [&](Block &block) {
    convertElements(stored.type(), stored.data<uint8_t>() + block.first * stored.width(),
                    ElementType::Float64, block.stored.data(), block.length);
    float *target = real.writable() + block.first;
    for (int64_t i = 0; i < block.length; ++i)
      target[i] = static_cast<float>(block.scales[i] * (block.stored[i] - block.zeroPoints[i]));
  });
}

} // namespace quantlens::exec
