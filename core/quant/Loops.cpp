#include "core/quant/Loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/quant/Loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// These are plain loops, written so that the compiler turns them into vector instructions. They
// thus round as C++ does, which Highway's own conversions do not on every target.
HWY_BEFORE_NAMESPACE();
namespace quantlens::quant::loops::HWY_NAMESPACE {
namespace {

/// Rounds halves away from zero and clamps. NaN gives `min`.
template <typename Integer>
HWY_INLINE Integer roundInto(double value, double min, double max) {
  value = value > min ? value : min;
  value = value < max ? value : max;
  // With a full half, the double just below 0.5 would round up.
  constexpr double almostHalf = 0.49999999999999994;
  return static_cast<Integer>(value + std::copysign(almostHalf, value));
}

template <typename Stored>
void quantizeAs(const float *values, const Runs &runs, size_t begin, size_t end,
                const Params &params, Arithmetic arithmetic, Stored *stored) {
  using Wide = std::conditional_t<sizeof(Stored) < 4, int32_t, int64_t>;
  runs.forEach(begin, end, [&](size_t channel, size_t start, size_t count) HWY_ATTR {
    const double scale = params.scales[channel];
    // Only 8-bit storage adds the zero point before rounding.
    const auto before =
        static_cast<Wide>(params.storage.bits == 8 ? params.zeroPoints[channel] : 0);
    const auto after = static_cast<Wide>(params.zeroPoints[channel] - before);
    // The largest int64 would round up to a double that it cannot hold.
    const auto min = std::max(static_cast<double>(params.storage.min - after), -0x1p62);
    const auto max = std::min(static_cast<double>(params.storage.max - after), 0x1p62);
    const auto store = [=](double steps) HWY_ATTR {
      return static_cast<Stored>(roundInto<Wide>(steps + static_cast<double>(before), min, max) +
                                 after);
    };
    const float *from = values + start;
    Stored *to = stored + (start - begin);
    if (arithmetic == Arithmetic::Double) {
      for (size_t index = 0; index < count; ++index)
        to[index] = store(from[index] / scale);
      return;
    }
    const float reciprocal = 1 / static_cast<float>(scale);
    for (size_t index = 0; index < count; ++index)
      to[index] = store(std::round(from[index] * reciprocal));
  });
}

} // namespace

bool hasUnbounded(std::span<const float> values) {
  uint32_t found = 0;
  for (const float value : values)
    found |= isBounded(value) ? 0 : 1;
  return found != 0;
}

bool hasFiniteBeyond(std::span<const float> values, float limit) {
  uint32_t found = 0;
  for (const float value : values)
    found |= std::abs(value) > limit && std::abs(value) < INFINITY ? 1 : 0;
  return found != 0;
}

void widen(const float *values, const Runs &runs, size_t begin, size_t end, Range *ranges) {
  const hwy::HWY_NAMESPACE::ScalableTag<float> floats;
  const size_t lanes = Lanes(floats);
  runs.forEach(begin, end, [&](size_t channel, size_t start, size_t count) HWY_ATTR {
    Range range = ranges[channel];
    size_t index = 0;
    if (count >= lanes) {
      auto lows = Set(floats, INFINITY);
      auto highs = Set(floats, -INFINITY);
      for (; index + lanes <= count; index += lanes) {
        const auto next = LoadU(floats, values + start + index);
        lows = IfThenElse(Lt(next, lows), next, lows);
        highs = IfThenElse(Gt(next, highs), next, highs);
      }
      range = {std::min<double>(range.min, GetLane(MinOfLanes(floats, lows))),
               std::max<double>(range.max, GetLane(MaxOfLanes(floats, highs)))};
    }
    for (; index < count; ++index)
      range = {std::min<double>(range.min, values[start + index]),
               std::max<double>(range.max, values[start + index])};
    ranges[channel] = range;
  });
}

void quantize(const float *values, const Runs &runs, size_t begin, size_t end, const Params &params,
              Arithmetic arithmetic, void *stored) {
  const int bits = params.storage.bits;
  if (bits == 64)
    quantizeAs(values, runs, begin, end, params, arithmetic, static_cast<uint64_t *>(stored));
  else if (bits == 32)
    quantizeAs(values, runs, begin, end, params, arithmetic, static_cast<uint32_t *>(stored));
  else if (bits == 16)
    quantizeAs(values, runs, begin, end, params, arithmetic, static_cast<uint16_t *>(stored));
  else
    quantizeAs(values, runs, begin, end, params, arithmetic, static_cast<uint8_t *>(stored));
}

void narrowToHalves(std::span<const float> values, void *halves) {
  auto *to = static_cast<_Float16 *>(halves);
  for (size_t index = 0; index < values.size(); ++index)
    to[index] = static_cast<_Float16>(values[index]);
}

} // namespace quantlens::quant::loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::quant::loops {

HWY_EXPORT(hasUnbounded);
bool hasUnbounded(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(hasUnbounded)(values);
}

HWY_EXPORT(hasFiniteBeyond);
bool hasFiniteBeyond(std::span<const float> values, float limit) {
  return HWY_DYNAMIC_DISPATCH(hasFiniteBeyond)(values, limit);
}

HWY_EXPORT(widen);
void widen(const float *values, const Runs &runs, size_t begin, size_t end, Range *ranges) {
  HWY_DYNAMIC_DISPATCH(widen)(values, runs, begin, end, ranges);
}

HWY_EXPORT(quantize);
void quantize(const float *values, const Runs &runs, size_t begin, size_t end, const Params &params,
              Arithmetic arithmetic, void *stored) {
  HWY_DYNAMIC_DISPATCH(quantize)(values, runs, begin, end, params, arithmetic, stored);
}

HWY_EXPORT(narrowToHalves);
void narrowToHalves(std::span<const float> values, void *halves) {
  HWY_DYNAMIC_DISPATCH(narrowToHalves)(values, halves);
}

} // namespace quantlens::quant::loops
#endif
