#include "core/exec/simd/Sums.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Sums.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// Calls `visit(column, count)` for vectors that cover [0, total). Rather than end with a partial
/// one, the last overlaps the one before.
template <typename Visitor>
HWY_INLINE void forEachColumnVector(int64_t total, Visitor visit) {
  if (total < intLanes)
    return visit(0, total);
  for (int64_t column = 0; column < total; column += intLanes)
    visit(std::min(column, total - intLanes), std::integral_constant<int64_t, intLanes>());
}

template <typename T>
void requantizeNarrow(const SumBlock block, const Requantization how, T *output) {
  // As many rows share a vector of multipliers as the cache holds at any distance from each other.
  const int64_t band = std::max<int64_t>(8, 4096 / block.rowStep);
  const auto *sums = static_cast<const int32_t *>(block.sums);
  const IntVector zero = hn::Zero(Ints());
  for (int64_t first = 0; first < block.rows; first += band) {
    const int64_t end = std::min(first + band, block.rows);
    forEachColumnVector(block.columns, [&](int64_t column, auto count) HWY_ATTR {
      const int64_t channel = block.firstColumn + column;
      const IntVector offset =
          hn::Sub(loadInts(static_cast<const int32_t *>(how.bias) + channel, count),
                  hn::Mul(splatInt(block.zeroPoint), loadInts(block.weightSums + channel, count)));
      const IntVector exponent = loadInts(how.exponents + channel, count);
      const Rescaler rescaler(loadInts(how.mantissas + channel, count),
                              hn::And(hn::Max(exponent, zero), splatInt(31)),
                              hn::Max(hn::Neg(exponent), zero));
      for (int64_t row = first; row < end; ++row) {
        const IntVector sum = hn::Add(loadInts(sums + row * block.rowStep + column, count), offset);
        storeInts(clamped(hn::Add(rescaler(sum), splatInt(how.zeroPoint)), how.bounds),
                  output + row * how.channels + column, count);
      }
    });
  }
}

template <typename T>
void requantizeWide(const SumBlock block, const Requantization how, T *output) {
  const auto *bias = static_cast<const int64_t *>(how.bias);
  for (int64_t row = 0; row < block.rows; ++row) {
    const int64_t *sums = static_cast<const int64_t *>(block.sums) + row * block.rowStep;
    T *HWY_RESTRICT results = output + row * how.channels;
    for (int64_t column = 0; column < block.columns; ++column) {
      const int64_t channel = block.firstColumn + column;
      const int64_t sum =
          sums[column] + bias[channel] - block.zeroPoint * block.weightSums[channel];
      const int32_t scaled = rescaleWide(sum, {how.mantissas[channel], how.exponents[channel]});
      results[column] = static_cast<T>(how.bounds.clamp(scaled + how.zeroPoint));
    }
  }
}

template <typename T>
void requantizeTo(const SumBlock &block, const Requantization &how, void *output) {
  T *corner = static_cast<T *>(output) + block.firstRow * how.channels + block.firstColumn;
  if (block.isWide)
    requantizeWide(block, how, corner);
  else
    requantizeNarrow(block, how, corner);
}

template <typename Total>
void addPartialSumsTo(PartialSums part, Total *totals) {
  if (!part.rowTerms)
    part.columns *= std::exchange(part.rows, 1);
  for (int64_t row = 0; row < part.rows; ++row, totals += part.columns) {
    const int32_t *HWY_RESTRICT sums = part.sums + row * part.columns;
    const auto term = static_cast<Total>(part.rowTerms ? part.rowTerms[row] : 0);
    for (int64_t column = 0; column < part.columns; ++column)
      totals[column] = (part.isFirst ? 0 : totals[column]) + ((sums[column] + term) << part.shift);
  }
}

} // namespace

void requantize(const SumBlock &block, const Requantization &how, void *output) {
  switch (how.type) {
  case ElementType::Int32: return requantizeTo<int32_t>(block, how, output);
  case ElementType::Int16: return requantizeTo<int16_t>(block, how, output);
  // The bounds tell int8 from uint8.
  default: return requantizeTo<uint8_t>(block, how, output);
  }
}

void dequantize(const SumBlock &block, const Dequantization &how, float *output) {
  for (int64_t row = 0; row < block.rows; ++row) {
    const Affine input = how.rows[how.rows.size() == 1 ? 0 : block.firstRow + row];
    const auto zeroPoint = static_cast<int32_t>(block.zeroPoint + input.zeroPoint);
    const int32_t *sums = static_cast<const int32_t *>(block.sums) + row * block.rowStep;
    float *results = output + (block.firstRow + row) * how.channels;
    forEachVector(0, block.columns, [&](auto floats, int64_t column) HWY_ATTR {
      const hn::RebindToSigned<decltype(floats)> ints;
      const int64_t channel = block.firstColumn + column;
      const auto sum =
          hn::Sub(hn::LoadU(ints, sums + column),
                  hn::Mul(hn::Set(ints, zeroPoint), hn::LoadU(ints, block.weightSums + channel)));
      const auto scale =
          hn::Mul(hn::Set(floats, input.scale), hn::LoadU(floats, how.weightScales + channel));
      const auto real = hn::Add(hn::Mul(hn::ConvertTo(floats, sum), scale),
                                hn::LoadU(floats, how.bias + channel));
      hn::StoreU(clamped(real, how.bounds), floats, results + channel);
    });
  }
}

void addPartialSums(const PartialSums &part, bool isWide, void *totals) {
  if (isWide)
    addPartialSumsTo(part, static_cast<int64_t *>(totals));
  else
    addPartialSumsTo(part, static_cast<int32_t *>(totals));
}

/// Of the bytes with `flip` toggled.
void sumUnsignedRows(const uint8_t *bytes, uint8_t flip, int64_t rowStep, int64_t length,
                     std::span<int64_t> sums) {
  const hn::CappedTag<uint8_t, 32> chunk;
  const hn::Repartition<uint64_t, decltype(chunk)> totals;
  constexpr int64_t lanes = lanesOf<decltype(chunk)>;
  for (int64_t &sum : sums) {
    auto total = hn::Zero(totals);
    int64_t at = 0;
    for (; at + lanes <= length; at += lanes)
      total =
          hn::Add(total, hn::SumsOf8(hn::Xor(hn::LoadU(chunk, bytes + at), hn::Set(chunk, flip))));
    sum = static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(totals, total)));
    for (; at < length; ++at)
      sum += bytes[at] ^ flip;
    bytes += rowStep;
  }
}

void quantizeBytes(std::span<const float> real, float factor, int32_t zeroPoint, int8_t *stored) {
  forEachVector(0, std::ssize(real), [&](auto floats, int64_t index) HWY_ATTR {
    const hn::RebindToSigned<decltype(floats)> ints;
    const hn::Rebind<int8_t, decltype(floats)> bytes;
    const auto steps = hn::MulAdd(hn::LoadU(floats, real.data() + index), hn::Set(floats, factor),
                                  hn::Set(floats, static_cast<float>(zeroPoint)));
    const auto nudged = hn::Add(steps, hn::CopySignToAbs(hn::Set(floats, 0.5F), steps));
    hn::StoreU(hn::DemoteTo(bytes, hn::ConvertTo(ints, nudged)), bytes, stored + index);
  });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(requantize);
void requantize(const SumBlock &block, const Requantization &how, void *output) {
  HWY_DYNAMIC_DISPATCH(requantize)(block, how, output);
}

HWY_EXPORT(dequantize);
void dequantize(const SumBlock &block, const Dequantization &how, float *output) {
  HWY_DYNAMIC_DISPATCH(dequantize)(block, how, output);
}

HWY_EXPORT(addPartialSums);
void addPartialSums(const PartialSums &part, bool isWide, void *totals) {
  HWY_DYNAMIC_DISPATCH(addPartialSums)(part, isWide, totals);
}

HWY_EXPORT(sumUnsignedRows);
void sumRows(const uint8_t *bytes, int64_t rowStep, int64_t length, std::span<int64_t> sums) {
  HWY_DYNAMIC_DISPATCH(sumUnsignedRows)(bytes, 0, rowStep, length, sums);
}

void sumRows(const int8_t *bytes, int64_t rowStep, int64_t length, std::span<int64_t> sums) {
  const auto *raised = reinterpret_cast<const uint8_t *>(bytes);
  HWY_DYNAMIC_DISPATCH(sumUnsignedRows)(raised, 0x80, rowStep, length, sums);
  for (int64_t &sum : sums)
    sum -= 128 * length;
}

HWY_EXPORT(quantizeBytes);
void quantizeBytes(std::span<const float> real, float factor, int32_t zeroPoint, int8_t *stored) {
  HWY_DYNAMIC_DISPATCH(quantizeBytes)(real, factor, zeroPoint, stored);
}

} // namespace quantlens::exec::simd
#endif
