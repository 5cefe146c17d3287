#include "core/exec/simd/Products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Products.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

using Shorts = hn::Repartition<int16_t, Ints>;

HWY_INLINE IntVector addProducts(IntVector sums, IntVector left, IntVector right) {
  IntVector rest = hn::Zero(Ints());
  const IntVector part = hn::ReorderWidenMulAccumulate(
      Ints(), hn::BitCast(Shorts(), left), hn::BitCast(Shorts(), right), hn::Zero(Ints()), rest);
  return hn::Add(sums, hn::RearrangeToOddPlusEven(part, rest));
}

/// Calls `visit(size, first)` for tiles that cover [0, total). The last may overlap the one before.
template <int Size, typename Visitor>
HWY_INLINE void forEachTile(int64_t total, Visitor visit) {
  if (total >= Size) {
    for (int64_t first = 0; first < total; first += Size)
      visit(std::integral_constant<int, Size>(), std::min(first, total - Size));
  } else if constexpr (Size > 1) {
    forEachTile<Size / 2>(total, visit);
  }
}

template <int Rows, int Vectors>
HWY_INLINE void multiplyTile(const PairProduct &product, int64_t row, int64_t column) {
  const int64_t pairs = product.pairs;
  const Pair *right[Vectors];
  for (int v = 0; v < Vectors; ++v) {
    const int64_t at = column + v * intLanes;
    right[v] = product.right + at / panelWidth * panelWidth * pairs + at % panelWidth;
  }
  const int16_t *left = product.widened + row * 2 * pairs;

  IntVector sums[Rows * Vectors];
  HWY_UNROLL(16)
  for (IntVector &sum : sums)
    sum = hn::Zero(Ints());
  HWY_UNROLL(1)
  for (int64_t pair = 0; pair < pairs; ++pair) {
    HWY_UNROLL(16)
    for (int i = 0; i < Rows * Vectors; ++i) {
      Pair values = 0;
      std::memcpy(&values, left + 2 * (i / Vectors * pairs + pair), sizeof(Pair));
      sums[i] =
          addProducts(sums[i], splatInt(values), loadInts(right[i % Vectors] + pair * panelWidth));
    }
  }
  HWY_UNROLL(16)
  for (int i = 0; i < Rows * Vectors; ++i) {
    const int64_t at = column + i % Vectors * intLanes;
    storeInts(sums[i], product.sums + (row + i / Vectors) * product.columns + at,
              product.columns - at);
  }
}

template <typename T>
void pairUpAs(const PairedRow row, Pair *pairs) {
  const auto *pixels = static_cast<const T *>(row.pixels);
  const auto join = [](IntVector first, IntVector second) HWY_ATTR {
    return hn::OddEven(hn::BitCast(Shorts(), hn::ShiftLeft<16>(second)),
                       hn::BitCast(Shorts(), first));
  };
  const IntVector zeroPoint = splatInt(row.zeroPoint);
  const auto store = [&](IntVector first, IntVector second, Pair *target) HWY_ATTR {
    storeInts(hn::BitCast(Ints(), hn::Sub(join(first, second), join(zeroPoint, zeroPoint))),
              target);
  };
  const auto loadOrPad = [&](int64_t pixel, int64_t channel) HWY_ATTR {
    return pixel >= 0 && pixel < row.width ? loadInts(pixels + pixel * row.pixelStep + channel)
                                           : zeroPoint;
  };

  // The pairs that lie inside the row are the taps of a window over it.
  const auto [begin, end] = WindowAxis{.input = row.width - row.distance,
                                       .taps = row.count,
                                       .dilation = row.step,
                                       .padBefore = -row.first}
                                .tapsInside(0);
  for (int64_t channel = 0; channel < row.channels; channel += intLanes) {
    const auto pairAtEdge = [&](int64_t index) HWY_ATTR {
      const int64_t pixel = row.first + index * row.step;
      store(loadOrPad(pixel, channel), loadOrPad(pixel + row.distance, channel),
            pairs + index * row.channels + channel);
    };
    for (int64_t index = 0; index < begin; ++index)
      pairAtEdge(index);
    HWY_UNROLL(2)
    for (int64_t index = begin; index < end; ++index) {
      const T *first = pixels + (row.first + index * row.step) * row.pixelStep + channel;
      store(loadInts(first), loadInts(first + row.distance * row.pixelStep),
            pairs + index * row.channels + channel);
    }
    for (int64_t index = end; index < row.count; ++index)
      pairAtEdge(index);
  }
}

} // namespace

void multiplyPairs(const PairProduct &product) {
  std::copy_n(product.left, product.rows * 2 * product.pairs, product.widened);
  const auto multiplyColumns = [&]<int Vectors>(int64_t column) HWY_ATTR {
    forEachTile<5>(product.rows, [&](auto rows, int64_t row) HWY_ATTR {
      multiplyTile<rows(), Vectors>(product, row, column);
    });
  };
  int64_t column = 0;
  for (; column + intLanes < product.columns; column += 2 * intLanes)
    multiplyColumns.operator()<2>(column);
  if (column < product.columns)
    multiplyColumns.operator()<1>(column);
}

void addByteProduct(const int8_t *matrix, std::span<const int8_t> vector, int32_t zeroPoint,
                    std::span<int32_t> sums) {
  // Narrow vectors, since the rows of a recurrent cell are short.
  const hn::CappedTag<int16_t, 16> shorts;
  const hn::Rebind<int8_t, decltype(shorts)> bytes;
  const hn::Repartition<int32_t, decltype(shorts)> ints;
  constexpr int64_t lanes = lanesOf<decltype(shorts)>;
  const int64_t columns = std::ssize(vector);
  const bool fitsShorts = std::abs(int64_t{zeroPoint}) < INT16_MAX + INT8_MIN;
  const int64_t whole = fitsShorts ? columns / lanes * lanes : 0;
  for (int32_t &sum : sums) {
    auto even = hn::Zero(ints);
    auto odd = even;
    for (int64_t at = 0; at < whole; at += lanes) {
      const auto values = hn::Sub(hn::PromoteTo(shorts, hn::LoadU(bytes, vector.data() + at)),
                                  hn::Set(shorts, static_cast<int16_t>(zeroPoint)));
      even = hn::ReorderWidenMulAccumulate(
          ints, hn::PromoteTo(shorts, hn::LoadU(bytes, matrix + at)), values, even, odd);
    }
    sum += hn::GetLane(hn::SumOfLanes(ints, hn::RearrangeToOddPlusEven(even, odd)));
    for (int64_t at = whole; at < columns; ++at)
      sum += matrix[at] * (vector[at] - zeroPoint);
    matrix += columns;
  }
}

void pairUp(const PairedRow &row, Pair *pairs) {
  if (row.valueWidth == 2)
    pairUpAs<int16_t>(row, pairs);
  else if (row.isSigned)
    pairUpAs<int8_t>(row, pairs);
  else
    pairUpAs<uint8_t>(row, pairs);
}

void sumTapPairs(std::span<const TapPair> taps, int64_t pixels, int64_t pixelStep, int64_t channels,
                 int32_t *sums) {
  // Seven divides the width of most images in most networks.
  forEachTile<7>(pixels, [&](auto size, int64_t first) HWY_ATTR {
    for (int64_t channel = 0; channel < channels; channel += intLanes) {
      IntVector tile[size()];
      HWY_UNROLL(8)
      for (IntVector &sum : tile)
        sum = hn::Zero(Ints());
      HWY_UNROLL(1)
      for (const TapPair &tap : taps) {
        const IntVector weights = loadInts(tap.weights + channel);
        const Pair *values = tap.values + first * pixelStep + channel;
        HWY_UNROLL(8)
        for (int i = 0; i < size(); ++i)
          tile[i] = addProducts(tile[i], loadInts(values + i * pixelStep), weights);
      }
      HWY_UNROLL(8)
      for (int i = 0; i < size(); ++i)
        storeInts(tile[i], sums + (first + i) * channels + channel);
    }
  });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(multiplyPairs);
void multiplyPairs(const PairProduct &product) {
  HWY_DYNAMIC_DISPATCH(multiplyPairs)(product);
}

HWY_EXPORT(addByteProduct);
void addProduct(const int8_t *matrix, std::span<const int8_t> vector, int32_t zeroPoint,
                std::span<int32_t> sums) {
  HWY_DYNAMIC_DISPATCH(addByteProduct)(matrix, vector, zeroPoint, sums);
}

HWY_EXPORT(pairUp);
void pairUp(const PairedRow &row, Pair *pairs) {
  HWY_DYNAMIC_DISPATCH(pairUp)(row, pairs);
}

HWY_EXPORT(sumTapPairs);
void sumTapPairs(std::span<const TapPair> taps, int64_t pixels, int64_t pixelStep, int64_t channels,
                 int32_t *sums) {
  HWY_DYNAMIC_DISPATCH(sumTapPairs)(taps, pixels, pixelStep, channels, sums);
}

} // namespace quantlens::exec::simd
#endif
