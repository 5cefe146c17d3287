#include "core/quant/Values.h"

#include "core/quant/Ranges.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

// The loops here are written so that the compiler turns them into vector instructions.
namespace quantlens::quant {
namespace {

size_t elementCount(std::span<const int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

/// Calls `visit(channel, start, count)` for each run of elements that share a channel.
template <typename Visit>
void forEachRun(std::span<const int64_t> shape, std::optional<int32_t> axis, Visit visit) {
  const size_t total = elementCount(shape);
  const size_t length = axis ? elementCount(shape.subspan(*axis + 1)) : total;
  const size_t channels = axis ? shape[*axis] : 1;
  for (size_t start = 0, run = 0; start < total; start += length, ++run)
    visit(run % channels, start, length);
}

void widen(Range &range, std::span<const float> values) {
  constexpr size_t lanes = 16;
  std::array<float, lanes> lows{};
  std::array<float, lanes> highs{};
  lows.fill(values.front());
  highs.fill(values.front());
  auto take = [&](size_t lane, float value) {
    lows[lane] = value < lows[lane] ? value : lows[lane];
    highs[lane] = value > highs[lane] ? value : highs[lane];
  };
  size_t index = 0;
  for (; index + lanes <= values.size(); index += lanes)
    for (size_t lane = 0; lane < lanes; ++lane)
      take(lane, values[index + lane]);
  for (; index < values.size(); ++index)
    take(0, values[index]);
  range.min = std::min<double>(range.min, std::ranges::min(lows));
  range.max = std::max<double>(range.max, std::ranges::max(highs));
}

/// Rounds halves away from zero and clamps. NaN gives `min`.
template <typename Integer>
Integer roundInto(double value, double min, double max) {
  value = value > min ? value : min;
  value = value < max ? value : max;
  // With a full half, the double just below 0.5 would round up.
  constexpr double almostHalf = 0.49999999999999994;
  return static_cast<Integer>(value + std::copysign(almostHalf, value));
}

template <typename Stored>
void quantizeInto(std::span<Stored> stored, FloatTensor tensor, const Params &params) {
  using Wide = std::conditional_t<sizeof(Stored) < 4, int32_t, int64_t>;
  forEachRun(tensor.shape, params.axis, [&](size_t channel, size_t start, size_t count) {
    const double scale = params.scales[channel];
    // Only 8-bit storage adds the zero point before rounding.
    const auto before =
        static_cast<Wide>(params.storage.bits == 8 ? params.zeroPoints[channel] : 0);
    const auto after = static_cast<Wide>(params.zeroPoints[channel] - before);
    // The largest int64 would round up to a double that it cannot hold.
    const auto min = std::max(static_cast<double>(params.storage.min - after), -0x1p62);
    const auto max = std::min(static_cast<double>(params.storage.max - after), 0x1p62);
    const float *from = tensor.values.data() + start;
    Stored *to = stored.data() + start;
    for (size_t index = 0; index < count; ++index)
      to[index] = static_cast<Stored>(
          roundInto<Wide>(from[index] / scale + static_cast<double>(before), min, max) + after);
  });
}

int64_t storedAt(const Bytes &stored, size_t index, const Storage &storage) {
  const size_t bit = index * storage.bits;
  uint64_t word = 0;
  std::copy_n(stored.data() + bit / 8, llvm::divideCeil(storage.bits, 8),
              reinterpret_cast<uint8_t *>(&word));
  word = word >> (bit % 8) & llvm::maskTrailingOnes<uint64_t>(storage.bits);
  return storage.isSigned ? llvm::SignExtend64(word, storage.bits) : static_cast<int64_t>(word);
}

} // namespace

std::optional<size_t> firstUnbounded(std::span<const float> values) {
  uint32_t found = 0;
  for (const float value : values)
    found |= isBounded(value) ? 0 : 1;
  if (!found)
    return std::nullopt;
  return std::ranges::find_if_not(values, isBounded) - values.begin();
}

std::vector<Range> rangesOf(FloatTensor tensor, std::optional<int32_t> axis) {
  const Range unseen = tensor.values.empty() ? Range() : Range{INFINITY, -INFINITY};
  std::vector<Range> ranges(axis ? tensor.shape[*axis] : 1, unseen);
  forEachRun(tensor.shape, axis, [&](size_t channel, size_t start, size_t count) {
    widen(ranges[channel], tensor.values.subspan(start, count));
  });
  return ranges;
}

Params paramsForConstant(FloatTensor tensor, Storage storage, std::optional<int32_t> axis) {
  std::vector<Range> ranges = rangesOf(tensor, axis);
  for (Range &range : ranges)
    range = storage.min == -storage.max ? symmetric(range) : stretchedToZero(range);
  return paramsForRanges(ranges, storage, axis);
}

Bytes quantizeValues(FloatTensor tensor, const Params &params, Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::Float32) {
    std::vector<float> steps(tensor.values.size());
    Params unit = params;
    forEachRun(tensor.shape, params.axis, [&](size_t channel, size_t start, size_t count) {
      const float reciprocal = 1 / static_cast<float>(params.scales[channel]);
      for (size_t index = start; index < start + count; ++index)
        steps[index] = std::round(tensor.values[index] * reciprocal);
      unit.scales[channel] = 1;
    });
    return quantizeValues({steps, tensor.shape}, unit);
  }
  const size_t bits = params.storage.bits;
  const size_t count = tensor.values.size();
  Bytes stored = Bytes::allocate(count * llvm::divideCeil(bits, 8));
  if (bits == 64)
    quantizeInto(stored.writable<uint64_t>(), tensor, params);
  else if (bits == 32)
    quantizeInto(stored.writable<uint32_t>(), tensor, params);
  else if (bits == 16)
    quantizeInto(stored.writable<uint16_t>(), tensor, params);
  else
    quantizeInto(stored.writable<uint8_t>(), tensor, params);
  if (bits >= 8)
    return stored;

  Bytes packed = Bytes::allocate(llvm::divideCeil(count * bits, 8));
  const std::span<uint8_t> bytes = packed.writable<uint8_t>();
  std::ranges::fill(bytes, 0);
  for (size_t index = 0; index < count; ++index)
    bytes[index * bits / 8] |= (stored.data()[index] & llvm::maskTrailingOnes<uint8_t>(bits))
                               << (index * bits % 8);
  return packed;
}

Bytes dequantizeValues(const Bytes &stored, std::span<const int64_t> shape, const Params &params) {
  Bytes result = Bytes::allocate(elementCount(shape) * sizeof(float));
  const std::span<float> values = result.writable<float>();
  forEachRun(shape, params.axis, [&](size_t channel, size_t start, size_t count) {
    for (size_t index = start; index < start + count; ++index)
      values[index] = static_cast<float>(
          params.scales[channel] * static_cast<double>(storedAt(stored, index, params.storage) -
                                                       params.zeroPoints[channel]));
  });
  return result;
}

} // namespace quantlens::quant
