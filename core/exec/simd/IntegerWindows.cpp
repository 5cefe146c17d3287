#include "core/exec/simd/Integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/IntegerWindows.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/FixedPoint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// Writes an image's pixels in order. A pixel's last vector spills into the next pixel, which then
/// overwrites it, so only the end of the image needs a partial one.
template <typename T>
class PixelWriter {
public:
  PixelWriter(T *image, int64_t pixels, int64_t channels)
      : next_(image), end_(image + pixels * channels), channels_(channels) {}

  /// `compute(channel)` gives the channels from that one on.
  template <typename Computer>
  HWY_INLINE void write(Computer compute) {
    for (int64_t channel = 0; channel < channels_; channel += intLanes)
      storeInts(compute(channel), next_ + channel, end_ - next_ - channel);
    next_ += channels_;
  }

private:
  T *next_;
  T *end_;
  int64_t channels_;
};

/// Halves go away from zero. The float quotient is off by 1 at most, which the remainder shows.
HWY_INLINE IntVector divideRounding(IntVector sums, int32_t count) {
  const IntVector size = hn::Add(hn::Abs(sums), splatInt(count / 2));
  const IntVector guess = hn::ConvertTo(
      Ints(), hn::Mul(hn::ConvertTo(Full(), size), hn::Set(Full(), 1 / static_cast<float>(count))));
  const IntVector rest = hn::Sub(size, hn::Mul(guess, splatInt(count)));
  const IntVector quotient = hn::Sub(hn::Add(guess, hn::ShiftRight<31>(rest)),
                                     hn::ShiftRight<31>(hn::Sub(splatInt(count - 1), rest)));
  return hn::IfNegativeThenElse(sums, hn::Neg(quotient), quotient);
}

template <bool IsAverage, typename T>
void poolAs(PooledImage image, const T *input, T *output) {
  const int64_t rowStep = image.columns.input * image.channels;
  const T *end = input + image.rows.input * rowStep;
  PixelWriter<T> writer(output, image.rows.output * image.columns.output, image.channels);
  for (int64_t y = 0; y < image.rows.output; ++y) {
    const WindowAxis::Taps rowTaps = image.rows.tapsInside(y);
    for (int64_t x = 0; x < image.columns.output; ++x) {
      const WindowAxis::Taps columnTaps = image.columns.tapsInside(x);
      const int64_t rows = rowTaps.end - rowTaps.begin;
      const int64_t columns = columnTaps.end - columnTaps.begin;
      const T *corner = input + image.rows.inputAt(y, rowTaps.begin) * rowStep +
                        image.columns.inputAt(x, columnTaps.begin) * image.channels;
      writer.write([&](int64_t channel) HWY_ATTR {
        IntVector result = splatInt(IsAverage ? 0 : INT32_MIN);
        for (int64_t row = 0; row < rows; ++row) {
          HWY_UNROLL(1)
          for (int64_t column = 0; column < columns; ++column) {
            const T *tap = corner + row * rowStep + column * image.channels + channel;
            const IntVector value = loadInts(tap, end - tap);
            result = IsAverage ? hn::Add(result, value) : hn::Max(result, value);
          }
        }
        return clamped(IsAverage ? divideRounding(result, rows * columns) : result, image.bounds);
      });
    }
  }
}

/// Calls `prepare(lowRow, highRow, weight)` for each row of the result, and then
/// `blend(lowIndex, highIndex, weight)` for each vector of it. The indices count within a row.
template <typename T, typename Preparer, typename Blender>
HWY_INLINE void forEachBlend(const ResizedImage &image, const T *input, T *output, Preparer prepare,
                             Blender blend) {
  const int64_t channels = image.channels;
  const int64_t rowStep = image.inputColumns * channels;
  PixelWriter<T> writer(output, std::ssize(image.rows) * std::ssize(image.columns), channels);
  for (const Blend row : image.rows) {
    prepare(input + row.low * rowStep, input + row.high * rowStep, row.weight);
    for (const Blend column : image.columns)
      writer.write([&](int64_t channel) HWY_ATTR {
        return blend(column.low * channels + channel, column.high * channels + channel,
                     column.weight);
      });
  }
}

/// `sums + values * factor`, rounded once, which `MulAdd` promises only on the wide targets.
HWY_INLINE hn::Vec<Full> addFused(const float *values, float factor, hn::Vec<Full> sums) {
  if constexpr (intLanes >= 8)
    return hn::MulAdd(hn::LoadU(Full(), values), hn::Set(Full(), factor), sums);
  float lanes[intLanes];
  hn::StoreU(sums, Full(), lanes);
  for (int64_t i = 0; i < intLanes; ++i)
    lanes[i] = std::fma(values[i], factor, lanes[i]);
  return hn::LoadU(Full(), lanes);
}

/// The runtime takes uint8 through floats, so the order of the sum counts.
void resizeAs(const ResizedImage &image, const uint8_t *input, uint8_t *output) {
  const int64_t length = image.inputColumns * image.channels;
  std::vector<float> buffer(2 * length + intLanes);
  float *above = buffer.data();
  float *below = above + length;
  const auto prepare = [=](const uint8_t *low, const uint8_t *high, float weight) HWY_ATTR {
    for (int64_t i = 0; i < length; ++i) {
      above[i] = static_cast<float>(low[i]) * (1 - weight);
      below[i] = static_cast<float>(high[i]) * weight;
    }
  };
  forEachBlend(image, input, output, prepare,
               [=](int64_t low, int64_t high, float weight) HWY_ATTR {
                 auto sum = hn::Mul(hn::LoadU(Full(), below + low), hn::Set(Full(), 1 - weight));
                 sum = addFused(above + low, 1 - weight, sum);
                 sum = addFused(below + high, weight, addFused(above + high, weight, sum));
                 return hn::ConvertTo(Ints(), hn::Add(sum, splat(sum, 0.5F)));
               });
}

/// Two weights of 10 bits and a value of 16 overflow a lane, so the values that are blended
/// vertically are split at their binary point.
template <typename T>
void resizeAs(const ResizedImage &image, const T *input, T *output) {
  const int64_t length = image.inputColumns * image.channels;
  std::vector<int32_t> buffer(length + intLanes);
  int32_t *blended = buffer.data();
  const auto prepare = [=](const T *low, const T *high, float weight) HWY_ATTR {
    const auto share = static_cast<int32_t>(weight * 1024);
    for (int64_t i = 0; i < length; ++i)
      blended[i] = low[i] * (1024 - share) + high[i] * share;
  };
  forEachBlend(
      image, input, output, prepare, [=](int64_t low, int64_t high, float weight) HWY_ATTR {
        const IntVector share = splatInt(static_cast<int32_t>(weight * 1024));
        const IntVector start = loadInts(blended + low);
        const IntVector rise = hn::Sub(loadInts(blended + high), start);
        const IntVector coarse = hn::Add(start, hn::Mul(hn::ShiftRight<10>(rise), share));
        const IntVector fine = hn::Mul(hn::And(rise, splatInt(1023)), share);
        // Taking the least amount off a negative sum rounds its halves away from zero.
        const IntVector sign = hn::ShiftRight<31>(hn::Add(coarse, hn::ShiftRight<10>(fine)));
        const IntVector sum = hn::Add(coarse, hn::ShiftRight<10>(hn::Add(fine, sign)));
        return hn::ShiftRight<10>(hn::Add(sum, splatInt(512)));
      });
}

} // namespace

void pool(const PooledImage &image, Source input, Target output) {
  visitStored(input.type, [&]<typename T>(T) HWY_ATTR {
    if (image.isAverage)
      return poolAs<true>(image, input.as<T>(), output.as<T>());
    poolAs<false>(image, input.as<T>(), output.as<T>());
  });
}

void resizeBilinear(const ResizedImage &image, Source input, Target output) {
  visitStored(input.type,
              [&]<typename T>(T) HWY_ATTR { resizeAs(image, input.as<T>(), output.as<T>()); });
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(pool);
void pool(const PooledImage &image, Source input, Target output) {
  HWY_DYNAMIC_DISPATCH(pool)(image, input, output);
}

HWY_EXPORT(resizeBilinear);
void resizeBilinear(const ResizedImage &image, Source input, Target output) {
  HWY_DYNAMIC_DISPATCH(resizeBilinear)(image, input, output);
}

} // namespace quantlens::exec::simd
#endif
