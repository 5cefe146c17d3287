#include "core/exec/simd/Difference.h"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/exec/simd/Difference.cpp"
#include <hwy/foreach_target.h>

#include "core/exec/simd/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quantlens::exec::simd::HWY_NAMESPACE {
namespace {

/// The values are laid out in rows, and each column has sums of its own.
struct Columns {
  Columns(int64_t width, std::vector<float> &room) : width(width) {
    room.resize(std::max<size_t>(room.size(), 4 * width));
    signal = room.data();
    noise = signal + width;
    min = noise + width;
    max = min + width;
  }

  int64_t width;
  float *signal;
  float *noise;
  float *min;
  float *max;
};

/// Rows that stay in the first cache while their columns are walked one after the other.
template <typename T>
struct Block {
  const float *wanted;
  const T *got;
  Affine affine;
  Clamp bounds;
  int64_t rows;
  int64_t columns;
  /// The columns hold nothing yet.
  bool isFirst;
};

template <typename Tag, typename T>
HWY_INLINE hn::Vec<Tag> loadReal(Tag tag, const T *values, Affine affine) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(tag, values);
  } else {
    const hn::RebindToSigned<Tag> ints;
    const auto stored = hn::PromoteTo(ints, hn::LoadU(hn::Rebind<T, Tag>(), values));
    return hn::Mul(hn::ConvertTo(tag, hn::Sub(stored, hn::Set(ints, affine.zeroPoint))),
                   hn::Set(tag, affine.scale));
  }
}

/// Adds as many whole vectors of columns as there are from `column` on. Returns where they end.
template <typename Tag, typename T>
HWY_INLINE int64_t addColumns(Tag tag, const Block<T> block, int64_t column, const Columns columns,
                              Difference &total) {
  if (column + lanesOf<Tag> > block.columns)
    return column;
  const int64_t end = block.rows * columns.width;
  const auto zero = hn::Zero(tag);
  auto energy = zero;
  auto largest = zero;
  auto clipped = zero;
  auto clipNoise = zero;
  for (; column + lanesOf<Tag> <= block.columns; column += lanesOf<Tag>) {
    auto signal = zero;
    auto noise = zero;
    auto min = hn::LoadU(tag, block.wanted + column);
    auto max = min;
    for (int64_t index = column; index < end; index += columns.width) {
      const auto want = hn::LoadU(tag, block.wanted + index);
      const auto have = loadReal(tag, block.got + index, block.affine);
      const auto difference = hn::Sub(want, have);
      min = hn::Min(min, want);
      max = hn::Max(max, want);
      largest = hn::Max(largest, hn::Abs(difference));
      signal = hn::MulAdd(want, want, signal);
      noise = hn::MulAdd(difference, difference, noise);
      energy = hn::MulAdd(have, have, energy);
    }
    if (!hn::AllFalse(tag, hn::Or(hn::Lt(min, hn::Set(tag, block.bounds.low)),
                                  hn::Gt(max, hn::Set(tag, block.bounds.high))))) {
      for (int64_t index = column; index < end; index += columns.width) {
        const auto want = hn::LoadU(tag, block.wanted + index);
        const auto inside = clamped(want, block.bounds);
        const auto beyond = hn::Sub(want, inside);
        clipped = hn::Add(clipped, hn::IfThenZeroElse(hn::Eq(want, inside), hn::Set(tag, 1)));
        clipNoise = hn::MulAdd(beyond, beyond, clipNoise);
      }
    }
    if (!block.isFirst) {
      signal = hn::Add(signal, hn::LoadU(tag, columns.signal + column));
      noise = hn::Add(noise, hn::LoadU(tag, columns.noise + column));
      min = hn::Min(min, hn::LoadU(tag, columns.min + column));
      max = hn::Max(max, hn::LoadU(tag, columns.max + column));
    }
    hn::StoreU(signal, tag, columns.signal + column);
    hn::StoreU(noise, tag, columns.noise + column);
    hn::StoreU(min, tag, columns.min + column);
    hn::StoreU(max, tag, columns.max + column);
  }
  total.energy += hn::GetLane(hn::SumOfLanes(tag, energy));
  total.largest = std::max<double>(total.largest, hn::GetLane(hn::MaxOfLanes(tag, largest)));
  total.clipped += hn::GetLane(hn::SumOfLanes(tag, clipped));
  total.clipNoise += hn::GetLane(hn::SumOfLanes(tag, clipNoise));
  return column;
}

template <typename T>
void addRows(std::span<const float> wanted, const T *got, Affine affine, Clamp bounds,
             const Columns &columns, Difference &total) {
  const int64_t rowsPerBlock = std::max<int64_t>(8, 4096 / columns.width);
  for (int64_t first = 0; first < std::ssize(wanted);) {
    // The last row may be short.
    const int64_t length = std::min(columns.width, std::ssize(wanted) - first);
    const int64_t rows = std::min(rowsPerBlock, (std::ssize(wanted) - first) / length);
    const Block<T> block{&wanted[first], got + first, affine, bounds, rows, length, first == 0};
    int64_t column = addColumns(Full(), block, 0, columns, total);
    column = addColumns(Quad(), block, column, columns, total);
    addColumns(Single(), block, column, columns, total);
    first += rows * length;
  }
}

void addToTotal(const Columns &columns, Difference &total) {
  int64_t column = 0;
  const auto addVectors = [&](auto tag) HWY_ATTR {
    constexpr int64_t lanes = lanesOf<decltype(tag)>;
    if (column + lanes > columns.width)
      return;
    auto signal = hn::Zero(tag);
    auto noise = signal;
    auto min = hn::LoadU(tag, columns.min + column);
    auto max = hn::LoadU(tag, columns.max + column);
    for (; column + lanes <= columns.width; column += lanes) {
      signal = hn::Add(signal, hn::LoadU(tag, columns.signal + column));
      noise = hn::Add(noise, hn::LoadU(tag, columns.noise + column));
      min = hn::Min(min, hn::LoadU(tag, columns.min + column));
      max = hn::Max(max, hn::LoadU(tag, columns.max + column));
    }
    total.signal += hn::GetLane(hn::SumOfLanes(tag, signal));
    total.noise += hn::GetLane(hn::SumOfLanes(tag, noise));
    total.min = std::min<double>(total.min, hn::GetLane(hn::MinOfLanes(tag, min)));
    total.max = std::max<double>(total.max, hn::GetLane(hn::MaxOfLanes(tag, max)));
  };
  addVectors(Full());
  addVectors(Single());
}

/// Loops this plain are vectorised by the compiler, for each target.
void addToChannels(const Columns &columns, ChannelDifferences &channels) {
  const int64_t count = channels.size();
  for (int64_t first = 0; first < columns.width; first += count) {
    const auto fold = [=](auto *HWY_RESTRICT into, const float *HWY_RESTRICT from, auto function)
                          HWY_ATTR {
                            for (int64_t channel = 0; channel < count; ++channel)
                              into[channel] = function(into[channel], from[first + channel]);
                          };
    fold(channels.signal.data(), columns.signal, std::plus<double>());
    fold(channels.noise.data(), columns.noise, std::plus<double>());
    fold(channels.min.data(), columns.min, [](float a, float b) { return b < a ? b : a; });
    fold(channels.max.data(), columns.max, [](float a, float b) { return b > a ? b : a; });
  }
}

/// A multiple of `period` that fills whole vectors, if the values are enough to gain by that.
int64_t rowWidthFor(int64_t period, int64_t count) {
  const int64_t whole = std::lcm(period, lanesOf<Full>);
  return whole * 8 <= count || period == 1 ? std::min(whole, count) : period;
}

} // namespace

Difference differenceOf(std::span<const float> wanted, Source got, Affine affine, Clamp bounds,
                        ChannelDifferences *channels) {
  Difference total;
  if (wanted.empty())
    return total;
  thread_local std::vector<float> room;
  const Columns columns(rowWidthFor(channels ? channels->size() : 1, std::ssize(wanted)), room);
  if (got.type == ElementType::Float32)
    addRows(wanted, got.as<float>(), affine, bounds, columns, total);
  else
    visitStored(got.type, [&]<typename T>(T) HWY_ATTR {
      addRows(wanted, got.as<T>(), affine, bounds, columns, total);
    });
  addToTotal(columns, total);
  if (channels && total.isFinite())
    addToChannels(columns, *channels);
  return total;
}

} // namespace quantlens::exec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quantlens::exec::simd {

HWY_EXPORT(differenceOf);
Difference differenceOf(std::span<const float> wanted, Source got, Affine affine, Clamp bounds,
                        ChannelDifferences *channels) {
  return HWY_DYNAMIC_DISPATCH(differenceOf)(wanted, got, affine, bounds, channels);
}

} // namespace quantlens::exec::simd
#endif
