#include "core/exec/simd/Integers.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/IntegerMaps.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// A sum or difference of bytes as one linear function with one rounding, in a third of the
/// instructions. It decides each result that is not within its error of a tie.
class LinearEstimate {
public:
  HWY_INLINE explicit LinearEstimate(const Combination &how) {
    const auto realOf = [](Multiplier m) { return std::ldexp(m.mantissa, m.exponent - 31); };
    const double toOutput = realOf(how.output.multiplier);
    const double left = std::ldexp(realOf(how.left.multiplier), how.headroom) * toOutput;
    const double right = std::ldexp(realOf(how.right.multiplier), how.headroom) * toOutput;
    const auto isSound = [](Combination::Operand operand) {
      return operand.zeroPoint >= -128 && operand.zeroPoint <= 255 &&
             operand.multiplier.exponent <= 0;
    };
    // Less its zero point, a byte is under 2^9.
    const double reach = 512 * (std::abs(left) + std::abs(right)) + 2;
    if (!isSound(how.left) || !isSound(how.right) || reach > 1 << 16)
      return;
    bits_ = 30 - std::ilogb(reach);
    // The two factors are rounded here, and the runtime rounds five times before its last.
    const double error = 512 + std::ldexp(4 * std::abs(toOutput), bits_);
    const auto margin = static_cast<int32_t>(std::bit_ceil(static_cast<uint32_t>(error)));
    const int sign = how.function == Combination::Function::Subtract ? -1 : 1;
    left_ = static_cast<int32_t>(std::lround(std::ldexp(left, bits_)));
    right_ = static_cast<int32_t>(std::lround(std::ldexp(sign * right, bits_)));
    offset_ =
        (1 << (bits_ - 1)) + margin - left_ * how.left.zeroPoint - right_ * how.right.zeroPoint;
    decidingBits_ = ((1 << bits_) - 1) & -(2 * margin);
  }

  /// False if some lane is undecided. The results lack their zero point.
  HWY_INLINE bool decide(IntVector left, IntVector right, IntVector &results) const {
    const IntVector sum = hn::Add(hn::Add(hn::Mul(left, splatInt(left_)), splatInt(offset_)),
                                  hn::Mul(right, splatInt(right_)));
    results = hn::Shr(sum, splatInt(bits_));
    return hn::AllFalse(Ints(), hn::Eq(hn::And(sum, splatInt(decidingBits_)), splatInt(0)));
  }

private:
  int32_t left_ = 0;
  int32_t right_ = 0;
  int32_t offset_ = 0;
  int bits_ = 0;
  /// Those of the fraction that are all zero only near a tie.
  int32_t decidingBits_ = 0;
};

template <typename T>
void combineAs(Combination how, const T *left, const T *right, T *output, int64_t total) {
  const Rescaler leftRescaler(how.left.multiplier);
  const Rescaler rightRescaler(how.right.multiplier);
  const Rescaler outputRescaler(how.output.multiplier);
  const auto centred = [=](IntVector values, Combination::Operand operand)
                           HWY_ATTR { return hn::Sub(values, splatInt(operand.zeroPoint)); };
  const auto onCommonScale = [=](IntVector a, IntVector b, auto function) HWY_ATTR {
    return outputRescaler(
        function(leftRescaler(hn::ShiftLeftSame(centred(a, how.left), how.headroom)),
                 rightRescaler(hn::ShiftLeftSame(centred(b, how.right), how.headroom))));
  };
  // `function` gives the result without its zero point.
  const auto zip = [=](auto function) HWY_ATTR {
    forEachIntVector(total, [=](int64_t i, auto count) HWY_ATTR {
      const IntVector result = function(loadInts(left + i, count), loadInts(right + i, count));
      storeInts(clamped(hn::Add(result, splatInt(how.output.zeroPoint)), how.output.bounds),
                output + i, count);
    });
  };
  const auto multiply = [=](auto rescaler) HWY_ATTR {
    zip([=](IntVector a, IntVector b)
            HWY_ATTR { return rescaler(hn::Mul(centred(a, how.left), centred(b, how.right))); });
  };

  using enum Combination::Function;
  switch (how.function) {
  case Add:
  case Subtract:
    return zip([=, estimate = LinearEstimate(how)](IntVector a, IntVector b) HWY_ATTR {
      if (IntVector results; sizeof(T) == 1 && HWY_LIKELY(estimate.decide(a, b, results)))
        return results;
      return onCommonScale(a, b, [&](IntVector x, IntVector y) HWY_ATTR {
        return how.function == Add ? hn::Add(x, y) : hn::Sub(x, y);
      });
    });
  case SquaredDifference:
    return zip([=](IntVector a, IntVector b) HWY_ATTR {
      return onCommonScale(a, b, [](IntVector x, IntVector y) HWY_ATTR {
        return hn::Mul(hn::Sub(x, y), hn::Sub(x, y));
      });
    });
  case Multiply:
    if (const Multiplier m = how.output.multiplier; m.mantissa >= 0 && m.exponent < 0)
      return multiply(FractionRescaler<true>(splatInt(m.mantissa), splatInt(rightShiftOf(m))));
    return multiply(outputRescaler);
  case Prelu:
    return zip([=](IntVector a, IntVector b) HWY_ATTR {
      const IntVector x = centred(a, how.left);
      return hn::IfNegativeThenElse(x, outputRescaler(hn::Mul(x, centred(b, how.right))),
                                    leftRescaler(x));
    });
  case Maximum:
    std::transform(left, left + total, right, output, [](T a, T b) { return std::max(a, b); });
    return;
  case Minimum:
    std::transform(left, left + total, right, output, [](T a, T b) { return std::min(a, b); });
    return;
  }
}

template <Fold Function>
HWY_INLINE int32_t folded(int32_t result, int32_t value) {
  if constexpr (Function == Fold::Sum)
    return result + value;
  else if constexpr (Function == Fold::Maximum)
    return std::max(result, value);
  else
    return std::min(result, value);
}

/// Integer loops this plain are vectorised by the compiler, for each target.
template <Fold Function, typename T>
HWY_INLINE int32_t foldRow(int32_t result, const T *row, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result = folded<Function>(result, row[i]);
  return result;
}

template <Fold Function, typename T>
void foldAs(Plane plane, int32_t *results, const T *input) {
  for (int64_t row = 0; row < plane.rows; ++row) {
    int32_t *HWY_RESTRICT to = results + plane.layouts[0].at(row, 0);
    const T *HWY_RESTRICT from = input + plane.layouts[1].at(row, 0);
    if (plane.layouts[0].columnStep == 0) {
      *to = foldRow<Function>(*to, from, plane.columns);
      continue;
    }
    HWY_UNROLL(1)
    for (int64_t i = 0; i < plane.columns; ++i)
      to[i] = folded<Function>(to[i], from[i]);
  }
}

template <typename T>
HWY_INLINE int64_t lookUpRow(const int32_t *table, const T *input, int32_t *results, int64_t count,
                             int droppedBits) {
  const uint32_t half = (1U << droppedBits) / 2;
  const auto rounded = [=](int32_t x) { return (static_cast<uint32_t>(x) + half) >> droppedBits; };
  int64_t sum = 0;
  if (count < intLanes) {
    // Setting up the vector loops would take longer than this.
    int32_t peak = INT32_MIN;
    HWY_UNROLL(1)
    for (int64_t i = 0; i < count; ++i)
      peak = std::max<int32_t>(peak, input[i]);
    HWY_UNROLL(1)
    for (int64_t i = 0; i < count; ++i)
      sum += rounded(results[i] = table[peak - input[i]]);
    return sum;
  }
  const IntVector peak = splatInt(foldRow<Fold::Maximum>(INT32_MIN, input, count));
  for (int64_t next = 0; next < count; next += intLanes) {
    const int64_t i = std::min(next, count - intLanes);
    storeInts(hn::GatherIndex(Ints(), table, hn::Sub(peak, loadInts(input + i))), results + i);
  }
  for (int64_t i = 0; i < count; ++i)
    sum += rounded(results[i]);
  return sum;
}

} // namespace

void combineIntegers(const Combination &combination, Source left, Source right, Target output,
                     int64_t count) {
  visitStored(output.type, [&]<typename T>(T) HWY_ATTR {
    combineAs(combination, left.as<T>(), right.as<T>(), output.as<T>(), count);
  });
}

void fold(Fold function, const Plane &plane, int32_t *results, Source input) {
  visitStored(input.type, [&]<typename T>(T) HWY_ATTR {
    switch (function) {
    case Fold::Sum: return foldAs<Fold::Sum>(plane, results, input.as<T>());
    case Fold::Maximum: return foldAs<Fold::Maximum>(plane, results, input.as<T>());
    case Fold::Minimum: return foldAs<Fold::Minimum>(plane, results, input.as<T>());
    }
  });
}

void lookUpBelowPeak(const int32_t *table, Source input, int64_t length, int droppedBits,
                     int32_t *results, std::span<int32_t> sums) {
  visitStored(input.type, [=]<typename T>(T) HWY_ATTR {
    for (int64_t row = 0; row < std::ssize(sums); ++row)
      sums[row] = Bounds().clamp(lookUpRow(table, input.as<T>() + row * length,
                                           results + row * length, length, droppedBits));
  });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(combineIntegers);
void combine(const Combination &combination, Source left, Source right, Target output,
             int64_t count) {
  HWY_DYNAMIC_DISPATCH(combineIntegers)(combination, left, right, output, count);
}

HWY_EXPORT(fold);
void fold(Fold function, const Plane &plane, int32_t *results, Source input) {
  HWY_DYNAMIC_DISPATCH(fold)(function, plane, results, input);
}

HWY_EXPORT(lookUpBelowPeak);
void lookUpBelowPeak(const int32_t *table, Source input, int64_t length, int droppedBits,
                     int32_t *results, std::span<int32_t> sums) {
  HWY_DYNAMIC_DISPATCH(lookUpBelowPeak)(table, input, length, droppedBits, results, sums);
}

} // namespace quantlens::exec::simd
#endif
