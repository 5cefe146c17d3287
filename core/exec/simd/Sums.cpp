#include "core/exec/simd/Sums.h"

#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Sums.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// One vector of columns, in the rows from `first` up to `end`. `output` is at the block's corner.
template <typename T, typename Count>
HWY_INLINE void requantizeColumns(const SumBlock &block, const ChannelRequantization &how,
                                  int64_t first, int64_t end, int64_t column, Count count,
                                  T *output) {
  const int64_t channel = block.firstColumn + column;
  const IntVector offset =
      hn::Sub(loadInts(static_cast<const int32_t *>(how.bias) + channel, count),
              hn::Mul(splatInt(block.zeroPoint), loadInts(block.weightSums + channel, count)));
  const auto runWith = [&](const auto rescaler) HWY_ATTR {
    const int32_t *sums = static_cast<const int32_t *>(block.sums) + column;
    const auto convert = [&](int64_t row, auto lanes) HWY_ATTR {
      const IntVector sum = hn::Add(loadInts(sums + row * block.rowStep, lanes), offset);
      storeInts(clamped(hn::Add(rescaler(sum), splatInt(how.zeroPoint)), how.bounds),
                output + row * how.channels + column, lanes);
    };
    // A whole vector may reach from a short row into those that are yet to be written.
    const int64_t endOfWhole = count == intLanes       ? end
                               : count == how.channels ? end - intLanes / count
                                                       : first;
    int64_t row = first;
    HWY_UNROLL(2)
    for (; row < endOfWhole; ++row)
      convert(row, intLanes);
    for (; row < end; ++row)
      convert(row, count);
  };

  const IntVector zero = hn::Zero(Ints());
  const IntVector mantissa = loadInts(how.mantissas + channel, count);
  const IntVector exponent = hn::IfThenElse(hn::Eq(mantissa, zero), splatInt(-1),
                                            loadInts(how.exponents + channel, count));
  if (!hn::AllTrue(Ints(), hn::Lt(hn::AndNot(mantissa, exponent), zero)))
    runWith(Rescaler(mantissa, hn::And(hn::Max(exponent, zero), splatInt(31)),
                     hn::Max(hn::Neg(exponent), zero)));
  else if (how.bounds.low < how.zeroPoint)
    runWith(FractionRescaler<true>(mantissa, hn::Neg(exponent)));
  else
    runWith(FractionRescaler<false>(mantissa, hn::Neg(exponent)));
}

/// Takes as many short rows as fill a vector for one long row. Returns the number that it has done.
template <typename T>
int64_t requantizeRunsOfRows(SumBlock block, ChannelRequantization how, T *output) {
  const int64_t columns = block.columns;
  if (columns != block.rowStep || columns != how.channels || intLanes % columns != 0)
    return 0;
  const auto repeated = [&](const void *list) {
    std::array<int32_t, intLanes> lanes;
    for (int64_t lane = 0; lane < intLanes; ++lane)
      lanes[lane] = static_cast<const int32_t *>(list)[lane & (columns - 1)];
    return lanes;
  };
  const auto bias = repeated(how.bias), weightSums = repeated(block.weightSums);
  const auto mantissas = repeated(how.mantissas), exponents = repeated(how.exponents);
  how.bias = bias.data();
  block.weightSums = weightSums.data();
  how.mantissas = mantissas.data();
  how.exponents = exponents.data();
  how.channels = block.rowStep = intLanes;
  const int64_t runs = block.rows * columns / intLanes;
  requantizeColumns(block, how, 0, runs, 0, std::integral_constant<int64_t, intLanes>(), output);
  return runs * intLanes / columns;
}

/// The arguments are copies, which the stores cannot be taken to change.
template <typename T>
void requantizeNarrow(const SumBlock block, const ChannelRequantization how, T *output) {
  if (block.columns < intLanes)
    return requantizeColumns(block, how, requantizeRunsOfRows(block, how, output), block.rows, 0,
                             block.columns, output);
  // Rows share a vector of multipliers, as many as the cache holds at any distance from each other.
  const int64_t band = block.rowStep % 512 == 0 ? 8 : std::max<int64_t>(16, 8192 / block.rowStep);
  for (int64_t first = 0; first < block.rows; first += band)
    for (int64_t column = 0; column < block.columns; column += intLanes)
      requantizeColumns(block, how, first, std::min(first + band, block.rows),
                        std::min(column, block.columns - intLanes),
                        std::integral_constant<int64_t, intLanes>(), output);
}

template <typename T>
void requantizeWide(const SumBlock block, const ChannelRequantization how, T *output) {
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
void requantizeTo(const SumBlock &block, const ChannelRequantization &how, void *output) {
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

void requantizeSums(const SumBlock &block, const ChannelRequantization &how, void *output) {
  switch (how.type) {
  case ElementType::Int32: return requantizeTo<int32_t>(block, how, output);
  case ElementType::Int16: return requantizeTo<int16_t>(block, how, output);
  // The bounds tell int8 from uint8.
  default: return requantizeTo<uint8_t>(block, how, output);
  }
}

void dequantizeSums(const SumBlock &block, const ChannelDequantization &how, float *output) {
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
      const auto real =
          hn::MulAdd(hn::ConvertTo(floats, sum), scale, hn::LoadU(floats, how.bias + channel));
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
    const auto steps = hn::Mul(hn::LoadU(floats, real.data() + index), hn::Set(floats, factor));
    const auto nudged = hn::Add(steps, hn::CopySignToAbs(hn::Set(floats, 0.5F), steps));
    const auto whole = hn::Add(hn::ConvertTo(ints, nudged), hn::Set(ints, zeroPoint));
    hn::StoreU(hn::DemoteTo(bytes, whole), bytes, stored + index);
  });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(requantizeSums);
void requantizeSums(const SumBlock &block, const ChannelRequantization &how, void *output) {
  HWY_DYNAMIC_DISPATCH(requantizeSums)(block, how, output);
}

HWY_EXPORT(dequantizeSums);
void dequantizeSums(const SumBlock &block, const ChannelDequantization &how, float *output) {
  HWY_DYNAMIC_DISPATCH(dequantizeSums)(block, how, output);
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
