#include "core/exec/simd/Simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Maps.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

template <typename V>
HWY_INLINE V isNegativeThen(V x, V negative, V otherwise) {
  return hn::IfThenElse(hn::Lt(x, splat(x, 0)), negative, otherwise);
}

template <typename V>
HWY_INLINE V logistic(V x) {
  const V one = splat(x, 1);
  const V small = expOfNonPositive(hn::Neg(hn::Abs(x)));
  return hn::Div(isNegativeThen(x, small, one), hn::Add(one, small));
}

/// e^x - 1 for x <= 0. Near 0 the subtraction would cancel, so the series takes over.
template <typename V>
HWY_INLINE V expm1OfNonPositive(V x) {
  const V series =
      hn::Mul(x, polynomial(x, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F));
  return hn::IfThenElse(hn::Gt(x, splat(x, -0.25F)), series,
                        hn::Sub(expOfNonPositive(x), splat(x, 1)));
}

/// The normal distribution function. Its tail is e^(-x^2 / 2) times a polynomial in t, fitted by
/// least squares to 3e-7 relative for |x| <= 13.
template <typename V>
HWY_INLINE V normalCdf(V x) {
  const V one = splat(x, 1);
  const V t = hn::Div(one, hn::MulAdd(hn::Abs(x), splat(x, 0.3F), one));
  const V series = polynomial(t, 0.0362449991F, -0.159623607F, 0.21060863F, -0.057686025F,
                              0.130729567F, 0.0992395795F, 0.120864925F, 0.11962185F, 0.0F);
  const V tail = hn::Mul(series, expOfNonPositive(hn::Mul(hn::Mul(x, x), splat(x, -0.5F))));
  return isNegativeThen(x, tail, hn::Sub(one, tail));
}

template <Unary Function, typename V>
HWY_INLINE V evaluate(V x) {
  using enum Unary;
  if constexpr (Function == Elu) {
    return isNegativeThen(x, expm1OfNonPositive(x), x);
  } else if constexpr (Function == Exp) {
    // Squaring the root keeps the results near the largest float finite.
    const V small = expOfNonPositive(hn::Mul(hn::Abs(x), splat(x, -0.5F)));
    const V root = isNegativeThen(x, small, hn::Div(splat(x, 1), small));
    return hn::Mul(root, root);
  } else if constexpr (Function == Gelu) {
    return hn::Mul(x, normalCdf(x));
  } else if constexpr (Function == GeluByTanh) {
    // (1 + tanh u) / 2 = logistic 2u
    constexpr float factor = 2 * 0.7978845608F;
    return hn::Mul(x, logistic(hn::Mul(x, polynomial(hn::Mul(x, x), factor * 0.044715F, factor))));
  } else if constexpr (Function == HardSwish) {
    // In the runtime's order, since 16-bit models keep it in float and then round its result.
    return hn::Div(hn::Mul(x, clamped(hn::Add(x, splat(x, 3)), {0, 6})), splat(x, 6));
  } else if constexpr (Function == Logistic) {
    return logistic(x);
  } else if constexpr (Function == Negate) {
    return hn::Neg(x);
  } else if constexpr (Function == Rsqrt) {
    return hn::Div(splat(x, 1), hn::Sqrt(x));
  } else if constexpr (Function == Sqrt) {
    return hn::Sqrt(x);
  } else {
    const V drop = expm1OfNonPositive(hn::Mul(hn::Abs(x), splat(x, -2)));
    return hn::CopySign(hn::Div(drop, hn::Add(drop, splat(x, 2))), x);
  }
}

template <Unary Function>
void mapWith(const float *input, float *output, int64_t count) {
  forEachVector(0, count, [=](auto tag, int64_t i) HWY_ATTR {
    hn::StoreU(evaluate<Function>(hn::LoadU(tag, input + i)), tag, output + i);
  });
}

template <Binary Function, typename V>
HWY_INLINE V evaluate(V left, V right) {
  using enum Binary;
  if constexpr (Function == Add)
    return hn::Add(left, right);
  else if constexpr (Function == Divide)
    return hn::Div(left, right);
  else if constexpr (Function == Maximum)
    return hn::IfThenElse(hn::IsNaN(left), left, hn::Max(left, right));
  else if constexpr (Function == Minimum)
    return hn::IfThenElse(hn::IsNaN(left), left, hn::Min(left, right));
  else if constexpr (Function == Multiply)
    return hn::Mul(left, right);
  else if constexpr (Function == Prelu)
    return isNegativeThen(left, hn::Mul(left, right), left);
  else if constexpr (Function == SquaredDifference)
    return hn::Mul(hn::Sub(left, right), hn::Sub(left, right));
  else
    return hn::Sub(left, right);
}

template <Binary Function>
void combineWith(const Plane &given, const float *left, const float *right, float *output,
                 Clamp bounds) {
  // A copy cannot alias the output, so it stays in registers.
  const Plane plane = given;
  const bool isLeftRepeated = plane.layouts[0].columnStep == 0;
  const bool isRightRepeated = plane.layouts[1].columnStep == 0;
  for (int64_t row = 0; row < plane.rows; ++row) {
    const float *leftRow = left + plane.layouts[0].at(row, 0);
    const float *rightRow = right + plane.layouts[1].at(row, 0);
    float *outputRow = output + plane.layouts[2].at(row, 0);
    forEachVector(0, plane.columns, [=](auto tag, int64_t i) HWY_ATTR {
      const auto a = isLeftRepeated ? hn::Set(tag, *leftRow) : hn::LoadU(tag, leftRow + i);
      const auto b = isRightRepeated ? hn::Set(tag, *rightRow) : hn::LoadU(tag, rightRow + i);
      hn::StoreU(clamped(evaluate<Function>(a, b), bounds), tag, outputRow + i);
    });
  }
}

} // namespace

void map(Unary function, const float *input, float *output, int64_t count) {
  using enum Unary;
  switch (function) {
  case Elu: return mapWith<Elu>(input, output, count);
  case Exp: return mapWith<Exp>(input, output, count);
  case Gelu: return mapWith<Gelu>(input, output, count);
  case GeluByTanh: return mapWith<GeluByTanh>(input, output, count);
  case HardSwish: return mapWith<HardSwish>(input, output, count);
  case Logistic: return mapWith<Logistic>(input, output, count);
  case Negate: return mapWith<Negate>(input, output, count);
  case Rsqrt: return mapWith<Rsqrt>(input, output, count);
  case Sqrt: return mapWith<Sqrt>(input, output, count);
  case Tanh: return mapWith<Tanh>(input, output, count);
  }
}

void clamp(Clamp bounds, const float *input, float *output, int64_t count) {
  forEachVector(0, count, [=](auto tag, int64_t i) HWY_ATTR {
    hn::StoreU(clamped(hn::LoadU(tag, input + i), bounds), tag, output + i);
  });
}

void combine(Binary function, const Plane &plane, const float *left, const float *right,
             float *output, Clamp bounds) {
  using enum Binary;
  switch (function) {
  case Add: return combineWith<Add>(plane, left, right, output, bounds);
  case Divide: return combineWith<Divide>(plane, left, right, output, bounds);
  case Maximum: return combineWith<Maximum>(plane, left, right, output, bounds);
  case Minimum: return combineWith<Minimum>(plane, left, right, output, bounds);
  case Multiply: return combineWith<Multiply>(plane, left, right, output, bounds);
  case Prelu: return combineWith<Prelu>(plane, left, right, output, bounds);
  case SquaredDifference: return combineWith<SquaredDifference>(plane, left, right, output, bounds);
  case Subtract: return combineWith<Subtract>(plane, left, right, output, bounds);
  }
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(map);
void map(Unary function, const float *input, float *output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(map)(function, input, output, count);
}

HWY_EXPORT(clamp);
void clamp(Clamp bounds, const float *input, float *output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(clamp)(bounds, input, output, count);
}

HWY_EXPORT(combine);
void combine(Binary function, const Plane &plane, const float *left, const float *right,
             float *output, Clamp bounds) {
  HWY_DYNAMIC_DISPATCH(combine)(function, plane, left, right, output, bounds);
}

} // namespace quantlens::exec::simd
#endif
