#include "core/exec/simd/Integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/IntegerMaps.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

template <typename T, typename Zipper>
HWY_INLINE void zip(const T *left, const T *right, T *output, int64_t total, Zipper zipper) {
  forEachIntVector(total, [=](int64_t i, auto count) HWY_ATTR {
    storeInts(zipper(loadInts(left + i, count), loadInts(right + i, count)), output + i, count);
  });
}

template <typename T>
void combineAs(Combination how, const T *left, const T *right, T *output, int64_t count) {
  const Rescaler leftRescaler(how.left.multiplier);
  const Rescaler rightRescaler(how.right.multiplier);
  const Rescaler outputRescaler(how.output.multiplier);
  // `function` takes the operands less their zero points, and gives the result without its own.
  const auto zipCentred = [&](auto function) HWY_ATTR {
    zip(left, right, output, count, [=](IntVector a, IntVector b) HWY_ATTR {
      const IntVector result = function(hn::Sub(a, splatInt(how.left.zeroPoint)),
                                        hn::Sub(b, splatInt(how.right.zeroPoint)));
      return clamped(hn::Add(result, splatInt(how.output.zeroPoint)), how.output.bounds);
    });
  };
  const auto zipOnCommonScale = [&](auto function) HWY_ATTR {
    zipCentred([=](IntVector a, IntVector b) HWY_ATTR {
      return outputRescaler(function(leftRescaler(hn::ShiftLeftSame(a, how.headroom)),
                                     rightRescaler(hn::ShiftLeftSame(b, how.headroom))));
    });
  };

  using enum Combination::Function;
  switch (how.function) {
  case Add:
    return zipOnCommonScale([](IntVector a, IntVector b) HWY_ATTR { return hn::Add(a, b); });
  case Subtract:
    return zipOnCommonScale([](IntVector a, IntVector b) HWY_ATTR { return hn::Sub(a, b); });
  case SquaredDifference:
    return zipOnCommonScale([](IntVector a, IntVector b)
                                HWY_ATTR { return hn::Mul(hn::Sub(a, b), hn::Sub(a, b)); });
  case Multiply:
    return zipCentred([=](IntVector a, IntVector b)
                          HWY_ATTR { return outputRescaler(hn::Mul(a, b)); });
  case Prelu:
    return zipCentred([=](IntVector a, IntVector b) HWY_ATTR {
      return hn::IfNegativeThenElse(a, outputRescaler(hn::Mul(a, b)), leftRescaler(a));
    });
  case Maximum:
    std::transform(left, left + count, right, output, [](T a, T b) { return std::max(a, b); });
    return;
  case Minimum:
    std::transform(left, left + count, right, output, [](T a, T b) { return std::min(a, b); });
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
int64_t lookUpBelowPeakAs(const int32_t *table, const T *input, int32_t *results, int64_t count,
                          int droppedBits) {
  const int32_t peak = foldRow<Fold::Maximum>(INT32_MIN, input, count);
  int64_t i = 0;
  for (; i + intLanes <= count; i += intLanes)
    storeInts(hn::GatherIndex(Ints(), table, hn::Sub(splatInt(peak), loadInts(input + i))),
              results + i);
  for (; i < count; ++i)
    results[i] = table[peak - input[i]];

  const uint32_t half = (1U << droppedBits) / 2;
  int64_t sum = 0;
  for (i = 0; i < count; ++i)
    sum += (static_cast<uint32_t>(results[i]) + half) >> droppedBits;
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

int64_t lookUpBelowPeak(const int32_t *table, Source input, int32_t *results, int64_t count,
                        int droppedBits) {
  int64_t sum = 0;
  visitStored(input.type, [&]<typename T>(T) HWY_ATTR {
    sum = lookUpBelowPeakAs(table, input.as<T>(), results, count, droppedBits);
  });
  return sum;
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
int64_t lookUpBelowPeak(const int32_t *table, Source input, int32_t *results, int64_t count,
                        int droppedBits) {
  return HWY_DYNAMIC_DISPATCH(lookUpBelowPeak)(table, input, results, count, droppedBits);
}

} // namespace quantlens::exec::simd
#endif
