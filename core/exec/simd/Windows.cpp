#include "core/exec/simd/Simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Windows.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// Neighbouring output pixels whose windows have the same taps on the image.
struct Strip {
  /// At the first pixel's first such tap.
  const float *input;
  const float *weights;
  float *output;
  int64_t rowTaps;
  int64_t columnTaps;
};

/// Distances in floats.
struct Steps {
  int64_t rowTap;
  int64_t columnTap;
  int64_t pixel;
  int64_t weightRow;
  int64_t channels;
};

template <Windowed Function>
class Slider {
public:
  explicit Slider(const WindowedImage &image)
      : image_(image),
        steps_{image.rows.dilation * image.columns.input * image.channels,
               image.columns.dilation * image.channels, image.columns.stride * image.channels,
               image.columns.taps * image.channels, image.channels} {}

  void run() const {
    const WindowAxis &rows = image_.rows;
    const WindowAxis &columns = image_.columns;
    for (int64_t y = 0; y < rows.output; ++y) {
      const WindowAxis::Taps rowTaps = rows.tapsInside(y);
      for (int64_t x = 0; x < columns.output;) {
        const WindowAxis::Taps taps = columns.tapsInside(x);
        const int64_t pixel =
            rows.inputAt(y, rowTaps.begin) * columns.input + columns.inputAt(x, taps.begin);
        Strip strip{image_.input + pixel * steps_.channels, nullptr,
                    image_.output + (y * columns.output + x) * steps_.channels,
                    rowTaps.end - rowTaps.begin, taps.end - taps.begin};
        if constexpr (Function == Windowed::WeightedSum)
          strip.weights =
              image_.weights + rowTaps.begin * steps_.weightRow + taps.begin * steps_.channels;

        // A wide strip loads each weight once for all its pixels.
        const int64_t last = x + wideStrip - 1;
        if (taps.begin == 0 && last < columns.output &&
            columns.inputAt(last, columns.taps - 1) < columns.input) {
          computeStrip<wideStrip, 2>(strip);
          x += wideStrip;
        } else {
          computeStrip<1, 4>(strip);
          ++x;
        }
      }
    }
  }

private:
  static constexpr int wideStrip = 4;

  template <int Pixels, int Vectors>
  HWY_INLINE void computeStrip(const Strip &strip) const {
    constexpr int64_t width = Vectors * lanesOf<Full>;
    int64_t channel = 0;
    for (; channel + width <= steps_.channels; channel += width)
      computeTile<Pixels, Vectors>(Full(), strip, channel);
    forEachVector(channel, steps_.channels, [&](auto tag, int64_t rest) HWY_ATTR {
      computeTile<Pixels, 1>(tag, strip, rest);
    });
  }

  /// All of the tile's results stay in registers until its last tap.
  template <int Pixels, int Vectors, typename Tag>
  HWY_INLINE void computeTile(Tag tag, const Strip &strip, int64_t channel) const {
    constexpr int64_t lanes = lanesOf<Tag>;
    const Steps steps = steps_;
    hn::Vec<Tag> results[Pixels * Vectors];
    HWY_UNROLL(8)
    for (int i = 0; i < Pixels * Vectors; ++i)
      results[i] = initial(tag, channel + i % Vectors * lanes);

    for (int64_t row = 0; row < strip.rowTaps; ++row) {
      HWY_UNROLL(1)
      for (int64_t column = 0; column < strip.columnTaps; ++column) {
        const float *input = strip.input + row * steps.rowTap + column * steps.columnTap + channel;
        const int64_t weight = row * steps.weightRow + column * steps.channels + channel;
        HWY_UNROLL(8)
        for (int i = 0; i < Pixels * Vectors; ++i) {
          const int64_t lane = i % Vectors * lanes;
          const auto value = hn::LoadU(tag, input + i / Vectors * steps.pixel + lane);
          if constexpr (Function == Windowed::WeightedSum)
            results[i] =
                hn::MulAdd(value, hn::LoadU(tag, strip.weights + weight + lane), results[i]);
          else if constexpr (Function == Windowed::Average)
            results[i] = hn::Add(results[i], value);
          else
            results[i] = hn::Max(results[i], value);
        }
      }
    }

    const Clamp bounds = image_.bounds;
    float *output = strip.output + channel;
    const auto tapCount = hn::Set(tag, static_cast<float>(strip.rowTaps * strip.columnTaps));
    HWY_UNROLL(8)
    for (int i = 0; i < Pixels * Vectors; ++i) {
      const auto result =
          Function == Windowed::Average ? hn::Div(results[i], tapCount) : results[i];
      hn::StoreU(clamped(result, bounds), tag,
                 output + i / Vectors * steps.channels + i % Vectors * lanes);
    }
  }

  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> initial(Tag tag, int64_t channel) const {
    if constexpr (Function == Windowed::Maximum)
      return hn::Set(tag, -std::numeric_limits<float>::infinity());
    else
      return image_.bias ? hn::LoadU(tag, image_.bias + channel) : hn::Zero(tag);
  }

  WindowedImage image_;
  Steps steps_;
};

} // namespace

void slideWindow(Windowed function, const WindowedImage &image) {
  using enum Windowed;
  switch (function) {
  case Average: return Slider<Average>(image).run();
  case Maximum: return Slider<Maximum>(image).run();
  case WeightedSum: return Slider<WeightedSum>(image).run();
  }
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(slideWindow);
void slideWindow(Windowed function, const WindowedImage &image) {
  HWY_DYNAMIC_DISPATCH(slideWindow)(function, image);
}

} // namespace quantlens::exec::simd
#endif
