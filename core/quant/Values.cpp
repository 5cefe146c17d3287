#include "core/quant/Values.h"

#include "core/quant/Loops.h"
#include "core/quant/Ranges.h"
#include "core/support/Parallel.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <mutex>

namespace quantlens::quant {
namespace {

/// The first of a byte's values goes into its lowest bits.
void pack(std::span<const uint8_t> values, size_t bits, uint8_t *packed) {
  const auto mask = llvm::maskTrailingOnes<uint8_t>(bits);
  size_t index = 0;
  for (; bits == 4 && index + 2 <= values.size(); index += 2)
    packed[index / 2] = (values[index] & mask) | values[index + 1] << 4;
  for (; index < values.size(); ++index) {
    uint8_t &byte = packed[index * bits / 8];
    byte = (index * bits % 8 == 0 ? 0 : byte) | (values[index] & mask) << (index * bits % 8);
  }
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
  std::mutex mutex;
  std::optional<size_t> first;
  inPieces(values.size(), [&](size_t, size_t begin, size_t end) {
    const std::span<const float> piece = values.subspan(begin, end - begin);
    if (!loops::hasUnbounded(piece))
      return;
    const size_t index = begin + (std::ranges::find_if_not(piece, isBounded) - piece.begin());
    const std::scoped_lock lock(mutex);
    first = std::min(first.value_or(index), index);
  });
  return first;
}

std::vector<Range> rangesOf(FloatTensor tensor, std::optional<int32_t> axis) {
  const Runs runs(tensor.shape, axis);
  const Range unseen = tensor.values.empty() ? Range() : Range{INFINITY, -INFINITY};
  std::vector<Range> ranges(runs.channels, unseen);
  std::vector<std::vector<Range>> helpers(runs.total > pieceSize ? workerCount() : 0);
  inPieces(runs.total, [&](size_t worker, size_t begin, size_t end) {
    std::vector<Range> &own = worker == 0 ? ranges : helpers[worker];
    own.resize(runs.channels, unseen);
    loops::widen(tensor.values.data(), runs, begin, end, own.data());
  });
  for (const std::vector<Range> &found : helpers)
    for (size_t channel = 0; channel < found.size(); ++channel)
      ranges[channel] = {std::min(ranges[channel].min, found[channel].min),
                         std::max(ranges[channel].max, found[channel].max)};
  return ranges;
}

Params paramsForConstant(FloatTensor tensor, Storage storage, std::optional<int32_t> axis) {
  std::vector<Range> ranges = rangesOf(tensor, axis);
  for (Range &range : ranges)
    range = storage.min == -storage.max ? symmetric(range) : stretchedToZero(range);
  return paramsForRanges(ranges, storage, axis);
}

Bytes quantizeValues(FloatTensor tensor, const Params &params, Arithmetic arithmetic) {
  const Runs runs(tensor.shape, params.axis);
  const size_t bits = params.storage.bits;
  Bytes stored = Bytes::allocate(llvm::divideCeil(runs.total * bits, 8));
  inPieces(runs.total, [&](size_t, size_t begin, size_t end) {
    uint8_t *target = stored.writable<uint8_t>().data() + begin * bits / 8;
    std::vector<uint8_t> unpacked(bits < 8 ? end - begin : 0);
    loops::quantize(tensor.values.data(), runs, begin, end, params, arithmetic,
                    bits < 8 ? unpacked.data() : target);
    if (bits < 8)
      pack(unpacked, bits, target);
  });
  return stored;
}

Bytes dequantizeValues(const Bytes &stored, std::span<const int64_t> shape, const Params &params) {
  const Runs runs(shape, params.axis);
  Bytes result = Bytes::allocate(runs.total * sizeof(float));
  float *values = result.writable<float>().data();
  const auto convert = [&](auto integerAt) {
    inPieces(runs.total, [&](size_t, size_t begin, size_t end) {
      runs.forEach(begin, end, [&](size_t channel, size_t start, size_t count) {
        const double scale = params.scales[channel];
        const auto zeroPoint = static_cast<double>(params.zeroPoints[channel]);
        for (size_t index = start; index < start + count; ++index)
          values[index] = static_cast<float>(scale * (integerAt(index) - zeroPoint));
      });
    });
  };
  const uint8_t *bytes = stored.data();
  if (params.storage.bits == 8 && params.storage.isSigned)
    convert([=](size_t index) -> double { return static_cast<int8_t>(bytes[index]); });
  else if (params.storage.bits == 4 && params.storage.isSigned)
    convert([=](size_t index) -> double {
      return llvm::SignExtend32<4>(bytes[index / 2] >> (index % 2 * 4));
    });
  else
    convert(
        [&](size_t index) { return static_cast<double>(storedAt(stored, index, params.storage)); });
  return result;
}

} // namespace quantlens::quant
