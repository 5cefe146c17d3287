#include "core/exec/simd/Integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Conversions.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

using FloatVector = hn::Vec<Full>;

/// The other lanes are zero.
HWY_INLINE FloatVector loadFloats(const float *source, int64_t count) {
  float padded[intLanes] = {};
  if (count < intLanes)
    source = static_cast<const float *>(std::memcpy(padded, source, count * sizeof(float)));
  return hn::LoadU(Full(), source);
}

HWY_INLINE void storeFloats(FloatVector values, float *target, int64_t count) {
  float padded[intLanes];
  hn::StoreU(values, Full(), count < intLanes ? padded : target);
  if (count < intLanes)
    std::memcpy(target, padded, count * sizeof(float));
}

/// Calls `visit(index, count, scales, zeroPoints)` for each vector.
template <typename Visitor>
HWY_INLINE void forEachAffine(Affines affines, int64_t total, Visitor visit) {
  const FloatVector scale = hn::Set(Full(), *affines.scales);
  const IntVector zeroPoint = splatInt(*affines.zeroPoints);
  forEachIntVector(total, [=](int64_t i, auto count) HWY_ATTR {
    visit(i, count, affines.isPerValue ? loadFloats(affines.scales + i, count) : scale,
          affines.isPerValue ? loadInts(affines.zeroPoints + i, count) : zeroPoint);
  });
}

/// Halves go away from zero. Adding 0.5 itself would round up the float just below it.
HWY_INLINE IntVector roundSaturating(FloatVector x) {
  const FloatVector inRange =
      hn::IfThenZeroElse(hn::IsNaN(x), clamped(x, Clamp{-0x1p30F, 0x1p30F}));
  return hn::ConvertTo(Ints(), hn::Add(inRange, hn::CopySignToAbs(splat(x, 0x1.fffffep-2F), x)));
}

template <typename Visitor>
void visitStoredOrInt32(ElementType type, Visitor visit) {
  if (type == ElementType::Int32)
    return visit(int32_t{});
  visitStored(type, visit);
}

template <typename In, typename Out>
void requantizeAs(const In *input, int32_t zeroPoint, Requantization last, Out *output,
                  int64_t total) {
  const Rescaler rescaler(last.multiplier);
  forEachIntVector(total, [=](int64_t i, auto count) HWY_ATTR {
    const IntVector scaled = rescaler(hn::Sub(loadInts(input + i, count), splatInt(zeroPoint)));
    storeInts(clamped(hn::Add(scaled, splatInt(last.zeroPoint)), last.bounds), output + i, count);
  });
}

using ByteLanes = hn::ScalableTag<uint8_t>;
using ByteVector = hn::Vec<ByteLanes>;

/// A shuffle reaches 16 entries; each higher bit of the index chooses between two halves.
template <int Size>
HWY_INLINE ByteVector pick(const uint8_t *table, ByteVector indices) {
  const ByteLanes bytes;
  if constexpr (Size == 16)
    return hn::TableLookupBytes(hn::LoadDup128(bytes, table), hn::And(indices, hn::Set(bytes, 15)));
  else
    return hn::IfThenElse(hn::TestBit(indices, hn::Set(bytes, Size / 2)),
                          pick<Size / 2>(table + Size / 2, indices),
                          pick<Size / 2>(table, indices));
}

} // namespace

void quantize(const float *input, Affines affines, Bounds bounds, Target output, int64_t total) {
  visitStored(output.type, [=]<typename T>(T) HWY_ATTR {
    forEachAffine(
        affines, total,
        [=](int64_t i, auto count, FloatVector scale, IntVector zeroPoint) HWY_ATTR {
          const IntVector steps = roundSaturating(hn::Div(loadFloats(input + i, count), scale));
          storeInts(clamped(hn::Add(steps, zeroPoint), bounds), output.as<T>() + i, count);
        });
  });
}

void dequantize(Source input, Affines affines, float *output, int64_t total) {
  visitStored(input.type, [=]<typename T>(T) HWY_ATTR {
    forEachAffine(affines, total,
                  [=](int64_t i, auto count, FloatVector scale, IntVector zeroPoint) HWY_ATTR {
                    const IntVector steps = hn::Sub(loadInts(input.as<T>() + i, count), zeroPoint);
                    storeFloats(hn::Mul(hn::ConvertTo(Full(), steps), scale), output + i, count);
                  });
  });
}

void requantize(Source input, int32_t zeroPoint, const Requantization &requantization,
                Target output, int64_t count) {
  visitStoredOrInt32(input.type, [&]<typename In>(In) HWY_ATTR {
    visitStoredOrInt32(output.type, [&]<typename Out>(Out) HWY_ATTR {
      requantizeAs(input.as<In>(), zeroPoint, requantization, output.as<Out>(), count);
    });
  });
}

void requantizeRows(const int32_t *input, int64_t length, std::span<const Multiplier> multipliers,
                    int32_t zeroPoint, Target output) {
  const Bounds bounds = boundsOf(output.type);
  const int64_t total = length * std::ssize(multipliers);
  visitStored(output.type, [=]<typename T>(T) HWY_ATTR {
    for (int64_t row = 0; row < std::ssize(multipliers); ++row) {
      const Rescaler rescaler(multipliers[row]);
      // A row's last vector spills into the next row, which then overwrites it.
      for (int64_t i = row * length; i < (row + 1) * length; i += intLanes) {
        const IntVector scaled = rescaler(loadInts(input + i, total - i));
        storeInts(clamped(hn::Add(scaled, splatInt(zeroPoint)), bounds), output.as<T>() + i,
                  total - i);
      }
    }
  });
}

void lookUp(const uint8_t *table, const uint8_t *input, uint8_t *output, int64_t count) {
  int64_t i = 0;
  // Sixteen shuffles pay only on wide vectors.
  if constexpr (constexpr int64_t lanes = lanesOf<ByteLanes>; lanes >= 32) {
    alignas(64) uint8_t aligned[256];
    std::memcpy(aligned, table, sizeof aligned);
    for (; i + lanes <= count; i += lanes)
      hn::StoreU(pick<256>(aligned, hn::LoadU(ByteLanes(), input + i)), ByteLanes(), output + i);
  }
  for (; i < count; ++i)
    output[i] = table[input[i]];
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(quantize);
void quantize(const float *input, Affines affines, Bounds bounds, Target output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(quantize)(input, affines, bounds, output, count);
}

HWY_EXPORT(dequantize);
void dequantize(Source input, Affines affines, float *output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(dequantize)(input, affines, output, count);
}

HWY_EXPORT(requantize);
void requantize(Source input, int32_t zeroPoint, const Requantization &requantization,
                Target output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(requantize)(input, zeroPoint, requantization, output, count);
}

HWY_EXPORT(requantizeRows);
void requantizeRows(const int32_t *input, int64_t length, std::span<const Multiplier> multipliers,
                    int32_t zeroPoint, Target output) {
  HWY_DYNAMIC_DISPATCH(requantizeRows)(input, length, multipliers, zeroPoint, output);
}

HWY_EXPORT(lookUp);
void lookUp(const uint8_t *table, const uint8_t *input, uint8_t *output, int64_t count) {
  HWY_DYNAMIC_DISPATCH(lookUp)(table, input, output, count);
}

} // namespace quantlens::exec::simd
#endif
