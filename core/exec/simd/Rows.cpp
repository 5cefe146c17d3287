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

template <int64_t Rows>
HWY_INLINE void addProductOfRows(const float *matrix, const float *vector, float *output,
                                 int64_t columns) {
  Vector sums[Rows];
  for (Vector &sum : sums)
    sum = hn::Zero(Full());
  int64_t column = 0;
  for (; column + lanes <= columns; column += lanes) {
    const Vector factor = hn::LoadU(Full(), vector + column);
    HWY_UNROLL(4)
    for (int64_t row = 0; row < Rows; ++row)
      sums[row] = hn::MulAdd(hn::LoadU(Full(), matrix + row * columns + column), factor, sums[row]);
  }
  for (int64_t row = 0; row < Rows; ++row) {
    float sum = total(sums[row]);
    for (int64_t rest = column; rest < columns; ++rest)
      sum += matrix[row * columns + rest] * vector[rest];
    output[row] += sum;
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
  extent = {hn::GetLane(hn::MinOfLanes(tag, lowest)), hn::GetLane(hn::MaxOfLanes(tag, highest)),
            !hn::AllFalse(tag, isNaN)};
  for (const float value : values.subspan(i))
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

void softmax(std::span<const float> input, float beta, float *output) {
  const Extent extent = extentOf(input);
  const float peak = beta < 0 ? extent.min : extent.max;
  forEachVector(0, std::ssize(input), [=](auto tag, int64_t i) HWY_ATTR {
    const auto below = hn::Sub(hn::LoadU(tag, &input[i]), hn::Set(tag, peak));
    hn::StoreU(expOfNonPositive(hn::Mul(below, hn::Set(tag, beta))), tag, output + i);
  });
  const float scale = 1 / sumOf({output, input.size()});
  forEachVector(0, std::ssize(input), [=](auto tag, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(tag, output + i), hn::Set(tag, scale)), tag, output + i);
  });
}

void addProduct(const float *matrix, const float *vector, float *output, int64_t rows,
                int64_t columns) {
  int64_t row = 0;
  for (; row + chains <= rows; row += chains)
    addProductOfRows<chains>(matrix + row * columns, vector, output + row, columns);
  for (; row < rows; ++row)
    addProductOfRows<1>(matrix + row * columns, vector, output + row, columns);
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

HWY_EXPORT(softmax);
void softmax(std::span<const float> input, float beta, float *output) {
  HWY_DYNAMIC_DISPATCH(softmax)(input, beta, output);
}

HWY_EXPORT(addProduct);
void addProduct(const float *matrix, const float *vector, float *output, int64_t rows,
                int64_t columns) {
  HWY_DYNAMIC_DISPATCH(addProduct)(matrix, vector, output, rows, columns);
}

} // namespace quantlens::exec::simd
#endif
