// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(QUANTLENS_SIMD_FIXED_POINT) == defined(HWY_TARGET_TOGGLE)
#ifdef QUANTLENS_SIMD_FIXED_POINT
#undef QUANTLENS_SIMD_FIXED_POINT
#else
#define QUANTLENS_SIMD_FIXED_POINT
#endif

#include "core/exec/FixedPoint.h"
#include "core/exec/simd/Lanes-inl.h"

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {

using Ints = hn::ScalableTag<int32_t>;
using IntVector = hn::Vec<Ints>;
inline constexpr int64_t intLanes = lanesOf<Ints>;

HWY_INLINE IntVector splatInt(int32_t value) {
  return hn::Set(Ints(), value);
}

/// `count` integers of up to 32 bits, widened. The other lanes are zero.
template <typename T>
HWY_INLINE IntVector loadInts(const T *source, int64_t count = intLanes) {
  T padded[intLanes] = {};
  if (count < intLanes)
    source = static_cast<const T *>(std::memcpy(padded, source, count * sizeof(T)));
  if constexpr (sizeof(T) == sizeof(int32_t))
    return hn::LoadU(Ints(), source);
  else
    return hn::PromoteTo(Ints(), hn::LoadU(hn::Rebind<T, Ints>(), source));
}

/// Stores the first `count` lanes, which must lie within the range of `T`.
template <typename T>
HWY_INLINE void storeInts(IntVector values, T *target, int64_t count = intLanes) {
  T padded[intLanes];
  T *whole = count < intLanes ? padded : target;
  if constexpr (sizeof(T) == sizeof(int32_t)) {
    hn::StoreU(values, Ints(), whole);
  } else {
    const hn::Rebind<std::make_unsigned_t<T>, Ints> narrow;
    hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<Ints>(), values)), narrow,
               reinterpret_cast<std::make_unsigned_t<T> *>(whole));
  }
  if (count < intLanes)
    std::memcpy(target, padded, count * sizeof(T));
}

/// Calls `visit(index, count)` for vectors that cover [0, total). Only the last is not full.
template <typename Visitor>
HWY_INLINE void forEachIntVector(int64_t total, Visitor visit) {
  int64_t index = 0;
  for (; index + intLanes <= total; index += intLanes)
    visit(index, std::integral_constant<int64_t, intLanes>());
  if (index < total)
    visit(index, total - index);
}

HWY_INLINE IntVector clamped(IntVector values, Bounds bounds) {
  return hn::Min(hn::Max(values, splatInt(bounds.low)), splatInt(bounds.high));
}

/// As the scalar one, unless both are INT32_MIN.
HWY_INLINE IntVector multiplyHigh(IntVector left, IntVector right) {
  const hn::Repartition<uint64_t, Ints> pairs;
  const auto oddLanes = [&](IntVector x) HWY_ATTR {
    return hn::BitCast(Ints(), hn::ShiftRight<32>(hn::BitCast(pairs, x)));
  };
  const auto half = hn::Set(pairs, 1U << 30);
  const auto even = hn::Add(hn::BitCast(pairs, hn::MulEven(left, right)), half);
  const auto odd = hn::Add(hn::BitCast(pairs, hn::MulEven(oddLanes(left), oddLanes(right))), half);
  return hn::OddEven(hn::BitCast(Ints(), hn::ShiftLeft<1>(odd)),
                     hn::BitCast(Ints(), hn::ShiftRight<31>(even)));
}

/// `rescale` with one multiplier for all lanes, or with one for each.
class Rescaler {
public:
  HWY_INLINE explicit Rescaler(Multiplier multiplier)
      : Rescaler(splatInt(multiplier.mantissa), splatInt(leftShiftOf(multiplier)),
                 splatInt(rightShiftOf(multiplier))) {}
  HWY_INLINE Rescaler(IntVector mantissa, IntVector leftShift, IntVector rightShift)
      : mantissa_(mantissa), leftShift_(leftShift), rightShift_(rightShift),
        droppedBits_(hn::Not(hn::Shl(splatInt(-1), rightShift))) {}

  HWY_INLINE IntVector operator()(IntVector values) const {
    const IntVector high = multiplyHigh(hn::Shl(values, leftShift_), mantissa_);
    const IntVector threshold = hn::Sub(hn::ShiftRight<1>(droppedBits_), hn::ShiftRight<31>(high));
    const IntVector roundsUp = hn::ShiftRight<31>(hn::Sub(threshold, hn::And(high, droppedBits_)));
    return hn::Sub(hn::Shr(high, rightShift_), roundsUp);
  }

private:
  IntVector mantissa_;
  IntVector leftShift_;
  IntVector rightShift_;
  IntVector droppedBits_;
};

using Longs = hn::Repartition<int64_t, Ints>;

/// `rescale` for multipliers in [0, 1/2), as nearly all are, in half the instructions.
/// Both roundings are one addition to the 64-bit product, which is 2^31 less for a negative value.
/// Without `KeepsNegatives`, a negative result may be 1 too high.
template <bool KeepsNegatives>
class FractionRescaler {
public:
  HWY_INLINE FractionRescaler(IntVector mantissa, IntVector rightShift)
      : evenMantissa_(mantissa), oddMantissa_(hn::Shuffle2301(mantissa)),
        shift_(hn::Sub(rightShift, splatInt(1))), evenRounder_(rounderOf(shift_)),
        oddRounder_(rounderOf(hn::Shuffle2301(shift_))) {}

  HWY_INLINE IntVector operator()(IntVector values) const {
    const IntVector even = multiply(values, evenMantissa_, evenRounder_);
    const IntVector odd = multiply(hn::Shuffle2301(values), oddMantissa_, oddRounder_);
    return hn::Shr(hn::OddEven(odd, hn::Shuffle2301(even)), shift_);
  }

private:
  static HWY_INLINE hn::Vec<Longs> rounderOf(IntVector shift) {
    const IntVector half = hn::Shl(splatInt(1), shift);
    return hn::Add(hn::ShiftLeft<1>(hn::MulEven(half, splatInt(1 << 30))),
                   hn::Set(Longs(), 1 << 30));
  }

  static HWY_INLINE IntVector multiply(IntVector values, IntVector mantissa,
                                       hn::Vec<Longs> rounder) {
    if constexpr (KeepsNegatives)
      rounder =
          hn::Sub(rounder, hn::And(hn::BitCast(Longs(), values), hn::Set(Longs(), 1LL << 31)));
    return hn::BitCast(Ints(), hn::Add(hn::MulEven(values, mantissa), rounder));
  }

  IntVector evenMantissa_;
  IntVector oddMantissa_;
  IntVector shift_;
  hn::Vec<Longs> evenRounder_;
  hn::Vec<Longs> oddRounder_;
};

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
