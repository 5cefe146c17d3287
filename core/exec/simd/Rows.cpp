#include "core/exec/simd/Simd.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Rows.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

using Vector = hn::Vec<Full>;
constexpr int64_t lanes = lanesOf<Full>;
/// Independent accumulators, so that no instruction waits for the one before it.
constexpr int64_t chains = 4;

HWY_INLINE float total(Vector sums) {
  return hn::GetLane(hn::SumOfLanes(Full(), sums));
}

struct Product {
  const float *matrix;
  const float *vectors;
  float *output;
  int64_t rows;
  int64_t columns;
};

template <int64_t Rows, int64_t Count>
HWY_INLINE void addProductOfTile(const Product &product, int64_t row, int64_t first) {
  const int64_t columns = product.columns;
  const float *matrix = product.matrix + row * columns;
  const float *vectors = product.vectors + first * columns;
  Vector sums[Rows * Count];
  HWY_UNROLL(16)
  for (Vector &sum : sums)
    sum = hn::Zero(Full());
  int64_t column = 0;
  for (; column + lanes <= columns; column += lanes) {
    HWY_UNROLL(16)
    for (int64_t i = 0; i < Rows * Count; ++i)
      sums[i] = hn::MulAdd(hn::LoadU(Full(), matrix + i / Count * columns + column),
                           hn::LoadU(Full(), vectors + i % Count * columns + column), sums[i]);
  }
  HWY_UNROLL(16)
  for (int64_t i = 0; i < Rows * Count; ++i) {
    float sum = total(sums[i]);
    for (int64_t rest = column; rest < columns; ++rest)
      sum += matrix[i / Count * columns + rest] * vectors[i % Count * columns + rest];
    product.output[(first + i % Count) * product.rows + row + i / Count] += sum;
  }
}

template <int64_t Rows>
HWY_INLINE void addProductOfRows(const Product &product, int64_t row, int64_t count) {
  // As many as keep the sums in registers.
  constexpr int64_t together = lanes >= 16 ? 4 : 2;
  int64_t first = 0;
  for (; first + together <= count; first += together)
    addProductOfTile<Rows, together>(product, row, first);
  for (; first < count; ++first)
    addProductOfTile<Rows, 1>(product, row, first);
}

/// Calls `visit(index, isNew)` for vectors that cover a row of at least one. The last overlaps the
/// one before, and `isNew` masks the lanes that do not.
template <typename Visitor>
HWY_INLINE void forEachOverlapping(int64_t length, Visitor visit) {
  int64_t index = 0;
  for (; index + lanes <= length; index += lanes)
    visit(index, hn::FirstN(Full(), lanes));
  if (index < length)
    visit(length - lanes, hn::Not(hn::FirstN(Full(), index + lanes - length)));
}

/// `sign` is that of `beta`, so that the peak is the value with the largest product.
HWY_INLINE Vector powerOf(Vector values, Vector peak, Vector sign, float beta) {
  return expOfNonPositive(
      hn::Mul(hn::Sub(hn::Xor(values, sign), peak), hn::Set(Full(), std::abs(beta))));
}

HWY_INLINE void softmaxOfRow(const float *input, int64_t length, Vector sign, float beta,
                             float *output) {
  const Full tag;
  Vector peak = hn::Xor(hn::LoadU(tag, input), sign);
  forEachOverlapping(length, [&](int64_t i, auto) HWY_ATTR {
    peak = hn::Max(peak, hn::Xor(hn::LoadU(tag, input + i), sign));
  });
  peak = hn::MaxOfLanes(tag, peak);
  Vector sum = hn::Zero(tag);
  Vector last = sum;
  forEachOverlapping(length, [&](int64_t i, auto isNew) HWY_ATTR {
    last = powerOf(hn::LoadU(tag, input + i), peak, sign, beta);
    hn::StoreU(last, tag, output + i);
    sum = hn::Add(sum, hn::IfThenElseZero(isNew, last));
  });
  const Vector scale = hn::Div(hn::Set(tag, 1), hn::SumOfLanes(tag, sum));
  for (int64_t i = 0; i + lanes < length; i += lanes)
    hn::StoreU(hn::Mul(hn::LoadU(tag, output + i), scale), tag, output + i);
  hn::StoreU(hn::Mul(last, scale), tag, output + length - lanes);
}

/// Up to a vector of rows that are each shorter than one, such as the classes of pixels. Each row
/// gets a lane.
HWY_INLINE void softmaxOfShortRows(const float *input, int64_t rows, int64_t length, Vector sign,
                                   float beta, float *output) {
  const Full tag;
  const hn::RebindToSigned<Full> ints;
  const auto starts = hn::Mul(hn::Min(hn::Iota(ints, 0), hn::Set(ints, rows - 1)),
                              hn::Set(ints, static_cast<int32_t>(length)));
  Vector columns[lanes];
  Vector peak = hn::Set(tag, -std::numeric_limits<float>::infinity());
  for (int64_t i = 0; i < length; ++i) {
    columns[i] = hn::GatherIndex(tag, input + i, starts);
    peak = hn::Max(peak, hn::Xor(columns[i], sign));
  }
  Vector sum = hn::Zero(tag);
  for (int64_t i = 0; i < length; ++i) {
    columns[i] = powerOf(columns[i], peak, sign, beta);
    sum = hn::Add(sum, columns[i]);
  }
  const Vector scale = hn::Div(hn::Set(tag, 1), sum);
  for (int64_t i = 0; i < length; ++i) {
    float shares[lanes];
    hn::StoreU(hn::Mul(columns[i], scale), tag, shares);
    for (int64_t row = 0; row < rows; ++row)
      output[row * length + i] = shares[row];
  }
}

} // namespace

Extent extentOf(std::span<const float> values) {
  const Full tag;
  Extent extent;
  Vector lowest = hn::Set(tag, extent.min);
  Vector highest = hn::Set(tag, extent.max);
  auto isNaN = hn::FirstN(tag, 0);
  int64_t i = 0;
  for (; i + chains * lanes <= std::ssize(values); i += chains * lanes) {
    const Vector a = hn::LoadU(tag, &values[i]);
    const Vector b = hn::LoadU(tag, &values[i + lanes]);
    const Vector c = hn::LoadU(tag, &values[i + 2 * lanes]);
    const Vector d = hn::LoadU(tag, &values[i + 3 * lanes]);
    lowest = hn::Min(lowest, hn::Min(hn::Min(a, b), hn::Min(c, d)));
    highest = hn::Max(highest, hn::Max(hn::Max(a, b), hn::Max(c, d)));
    isNaN = hn::Or(isNaN,
                   hn::Or(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), hn::Or(hn::IsNaN(c), hn::IsNaN(d))));
  }
  for (; i < std::ssize(values) && std::ssize(values) >= lanes; i += lanes) {
    const Vector a = hn::LoadU(tag, &values[std::min(i, std::ssize(values) - lanes)]);
    lowest = hn::Min(lowest, a);
    highest = hn::Max(highest, a);
    isNaN = hn::Or(isNaN, hn::IsNaN(a));
  }
  extent = {hn::GetLane(hn::MinOfLanes(tag, lowest)), hn::GetLane(hn::MaxOfLanes(tag, highest)),
            !hn::AllFalse(tag, isNaN)};
  for (const float value : values.subspan(std::min(i, std::ssize(values))))
    extent = {std::min(extent.min, value), std::max(extent.max, value),
              extent.hasNaN || std::isnan(value)};
  return extent;
}

float sumOf(std::span<const float> values) {
  Vector even = hn::Zero(Full());
  Vector odd = even;
  int64_t i = 0;
  for (; i + 2 * lanes <= std::ssize(values); i += 2 * lanes) {
    even = hn::Add(even, hn::LoadU(Full(), &values[i]));
    odd = hn::Add(odd, hn::LoadU(Full(), &values[i + lanes]));
  }
  float sum = total(hn::Add(even, odd));
  for (const float value : values.subspan(i))
    sum += value;
  return sum;
}

size_t floorNonZeros(std::span<const float> values, float factor, int32_t *floors) {
  size_t count = 0;
  forEachVector(0, std::ssize(values), [&](auto tag, int64_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(tag)> ints;
    const auto x = hn::LoadU(tag, &values[i]);
    const auto counts = hn::Not(hn::Eq(x, hn::Zero(tag)));
    const auto whole = hn::Floor(hn::Mul(hn::Compress(x, counts), hn::Set(tag, factor)));
    hn::StoreU(hn::ConvertTo(ints, whole), ints, floors + count);
    count += hn::CountTrue(tag, counts);
  });
  return count;
}

void softmax(std::span<const float> input, int64_t length, float beta, float *output) {
  const Vector sign = hn::Set(Full(), beta < 0 ? -0.0F : 0.0F);
  const int64_t count = std::ssize(input);
  if (length >= lanes)
    for (int64_t first = 0; first < count; first += length)
      softmaxOfRow(&input[first], length, sign, beta, output + first);
  else
    for (int64_t first = 0; first < count; first += lanes * length)
      softmaxOfShortRows(&input[first], std::min(lanes, (count - first) / length), length, sign,
                         beta, output + first);
}

void addProduct(const float *matrix, const float *vectors, float *output, int64_t rows,
                int64_t columns, int64_t count) {
  // A recurrent layer reads one matrix again and again. If that is too large for the cache, only
  // the rows that were read last are still there, so each product starts where the last one ended.
  thread_local bool goesUp = false;
  goesUp = !goesUp;
  const Product product{matrix, vectors, output, rows, columns};
  constexpr int64_t bandRows = 16 * chains;
  const int64_t bands = (rows + bandRows - 1) / bandRows;
  for (int64_t band = 0; band < bands; ++band) {
    int64_t row = (goesUp ? bands - 1 - band : band) * bandRows;
    const int64_t end = std::min(row + bandRows, rows);
    for (; row + chains <= end; row += chains)
      addProductOfRows<chains>(product, row, count);
    for (; row < end; ++row)
      addProductOfRows<1>(product, row, count);
  }
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(extentOf);
Extent extentOf(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(extentOf)(values);
}

HWY_EXPORT(sumOf);
float sumOf(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(sumOf)(values);
}

HWY_EXPORT(floorNonZeros);
size_t floorNonZeros(std::span<const float> values, float factor, int32_t *floors) {
  return HWY_DYNAMIC_DISPATCH(floorNonZeros)(values, factor, floors);
}

HWY_EXPORT(softmax);
void softmax(std::span<const float> input, int64_t length, float beta, float *output) {
  HWY_DYNAMIC_DISPATCH(softmax)(input, length, beta, output);
}

HWY_EXPORT(addProduct);
void addProduct(const float *matrix, const float *vectors, float *output, int64_t rows,
                int64_t columns, int64_t count) {
  HWY_DYNAMIC_DISPATCH(addProduct)(matrix, vectors, output, rows, columns, count);
}

} // namespace quantlens::exec::simd
#endif
