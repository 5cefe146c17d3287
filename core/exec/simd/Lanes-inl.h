// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(QUANTLENS_SIMD_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef QUANTLENS_SIMD_LANES
#undef QUANTLENS_SIMD_LANES
#else
#define QUANTLENS_SIMD_LANES
#endif

#include "core/exec/Window.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Full = hn::ScalableTag<float>;
using Quad = hn::CappedTag<float, 4>;
using Single = hn::CappedTag<float, 1>;

template <typename Tag>
inline constexpr int64_t lanesOf = hn::MaxLanes(Tag());

/// Calls `visit(tag, index)` for vectors that cover [begin, end), narrower ones at the end.
template <typename Visitor>
HWY_INLINE void forEachVector(int64_t begin, int64_t end, Visitor visit) {
  int64_t index = begin;
  for (; index + lanesOf<Full> <= end; index += lanesOf<Full>)
    visit(Full(), index);
  for (; index + lanesOf<Quad> <= end; index += lanesOf<Quad>)
    visit(Quad(), index);
  for (; index < end; ++index)
    visit(Single(), index);
}

template <typename V>
HWY_INLINE V splat(V /*like*/, float value) {
  return hn::Set(hn::DFromV<V>(), value);
}

/// x86 returns the second operand if either is NaN, so this order passes it on.
template <typename V>
HWY_INLINE V clamped(V x, Clamp bounds) {
  return hn::Min(splat(x, bounds.high), hn::Max(splat(x, bounds.low), x));
}

/// Highest power first.
template <typename V, typename... Floats>
HWY_INLINE V polynomial(V x, float leading, Floats... coefficients) {
  V sum = splat(x, leading);
  ((sum = hn::MulAdd(sum, x, splat(x, coefficients))), ...);
  return sum;
}

/// e^x for x <= 0, to 3e-7 relative; 0 where it would be subnormal. With x = n ln 2 + r, it is the
/// Taylor series of r times 2^n. That needs no overflow handling, so it costs half of Highway's.
template <typename V>
HWY_INLINE V expOfNonPositive(V x) {
  const hn::DFromV<V> floats;
  const hn::RebindToSigned<decltype(floats)> integers;
  // Adding this rounds to a whole number, and leaves 2^n's exponent field in the lowest bits.
  const V rounder = splat(x, 0x1.8p23F + 127);
  const V biased = hn::MulAdd(x, splat(x, 1.44269504F), rounder);
  const V n = hn::Sub(biased, rounder);
  const V power = hn::BitCast(floats, hn::ShiftLeft<23>(hn::BitCast(integers, biased)));
  // ln 2 in two parts, the first so short that its product with n is exact.
  const V r =
      hn::NegMulAdd(n, splat(x, 3.19461849e-5F), hn::NegMulAdd(n, splat(x, 0x1.62ep-1F), x));
  const V series = polynomial(r, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F);
  return hn::IfThenZeroElse(hn::Lt(x, splat(x, -87.3F)), hn::Mul(series, power));
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
