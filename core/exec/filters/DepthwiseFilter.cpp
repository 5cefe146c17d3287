#include "core/exec/Quantization.h"
#include "core/exec/filters/IntegerFilter.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/simd/Products.h"

#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace quantlens::exec {
namespace {

using simd::Pair;

/// The rows that a window reaches, paired up as they are first needed. It holds only a slab of
/// their channels at a time, so that they stay in the first cache.
class PairedRows {
public:
  PairedRows(Call &call, const Integers &images, const Windows &windows)
      : images_(images.values), held_(std::min(windows[0].span(), images_.dim(1))) {
    const WindowAxis &across = windows[1];
    const int64_t channels = images_.dim(3);
    const int64_t padded = simd::wholePanels(channels);
    if (padded != channels) {
      // The last pixel's last panel reaches beyond the images.
      images_ = call.scratch(images_.type(), {images_.count() + simd::panelWidth});
      std::ranges::copy(images.values.bytes().span(), images_.writable<uint8_t>());
    }

    // Only every `step`th pixel is ever the first of a pair.
    const int64_t step =
        across.taps > 2 ? std::gcd(across.stride, 2 * across.dilation) : across.stride;
    pairsPerPixel_ = across.stride / step;
    pairsPerTapPair_ = 2 * across.dilation / step;
    const int64_t reach = across.inputAt(across.output - 1, (across.taps - 1) / 2 * 2);
    row_ = {.valueWidth = static_cast<int64_t>(images_.width()),
            .isSigned = images_.type() != ElementType::UInt8,
            .width = across.input,
            .pixelStep = channels,
            .zeroPoint = images.zeroPoint,
            .first = -across.padBefore,
            .step = step,
            .count = (reach + across.padBefore) / step + 1,
            .distance = across.dilation};

    constexpr int64_t cachePairs = 6 << 10;
    constexpr int64_t leastSlab = 64;
    const int64_t widest = std::max(leastSlab, cachePairs / (windows[0].taps * row_.count));
    const int64_t slabs = llvm::divideCeilSigned(padded, widest);
    slabWidth_ = simd::wholePanels(llvm::divideCeilSigned(padded, slabs));
    pairs_ = call.scratch(ElementType::Int32, {std::ssize(held_), row_.count, slabWidth_});
  }

  /// In whole panels.
  int64_t slabWidth() const { return slabWidth_; }
  void startSlab(int64_t firstChannel, int64_t width) {
    firstChannel_ = firstChannel;
    row_.channels = width;
    std::ranges::fill(held_, -1);
  }

  /// From one output pixel to the next, and from one pair of taps to the next.
  int64_t pixelStep() const { return pairsPerPixel_ * row_.channels; }
  int64_t tapPairStep() const { return pairsPerTapPair_ * row_.channels; }

  /// `row` counts through all images.
  const Pair *operator[](int64_t row) {
    const int64_t slot = row % std::ssize(held_);
    Pair *pairs = pairs_.writable<Pair>() + slot * row_.count * row_.channels;
    if (std::exchange(held_[slot], row) != row) {
      row_.pixels = images_.data<uint8_t>() +
                    (row * row_.width * row_.pixelStep + firstChannel_) * row_.valueWidth;
      simd::pairUp(row_, pairs);
    }
    return pairs;
  }

private:
  Tensor images_;
  /// The row in each slot of `pairs_`.
  std::vector<int64_t> held_;
  Tensor pairs_;
  simd::PairedRow row_;
  int64_t pairsPerPixel_;
  int64_t pairsPerTapPair_;
  int64_t slabWidth_;
  int64_t firstChannel_ = 0;
};

class DepthwiseFilter : public IntegerFilter {
public:
  explicit DepthwiseFilter(const Integers &weights)
      : channels_(weights.values.dim(3)), padded_(simd::wholePanels(channels_)),
        pairsPerRow_((weights.values.dim(2) + 1) / 2), weightSums_(channels_),
        weights_(
            Tensor::zeros(ElementType::Int32, {weights.values.dim(1), pairsPerRow_, padded_})) {
    const int64_t width = weights.values.dim(2);
    visitStored(weights.values.type(), [&]<typename T>(T) {
      const T *source = weights.values.data<T>();
      for (int64_t tap = 0; tap < weights.values.dim(1) * width; ++tap) {
        Pair *pairs =
            weights_.writable<Pair>() + (tap / width * pairsPerRow_ + tap % width / 2) * padded_;
        const bool isFirst = tap % width % 2 == 0;
        for (int64_t channel = 0; channel < channels_; ++channel) {
          const int32_t weight = *source++ - weights.zeroPoint;
          pairs[channel] |= isFirst ? simd::pairOf(weight, 0) : simd::pairOf(0, weight);
        }
      }
    });
  }

  void apply(Call &call, const Integers &images, const Windows &windows, bool isWide,
             Sink sink) const override {
    const auto &[down, across] = windows;
    PairedRows rows(call, images, windows);
    const int64_t lines = images.values.dim(0) * down.output;
    // Short rows are handed over several at a time.
    constexpr int64_t blockSums = 2 << 10;
    const int64_t linesPerBlock =
        std::clamp<int64_t>(blockSums / (across.output * rows.slabWidth()), 1, lines);
    Tensor sums =
        call.scratch(ElementType::Int32, {linesPerBlock, across.output, rows.slabWidth()});
    Tensor totals = isWide ? call.scratch(ElementType::Int64, sums.shape()) : sums;
    std::vector<simd::TapPair> taps;

    for (int64_t channel = 0; channel < channels_; channel += rows.slabWidth()) {
      const int64_t width = std::min(rows.slabWidth(), padded_ - channel);
      rows.startSlab(channel, width);
      for (int64_t first = 0; first < lines; first += linesPerBlock) {
        const int64_t count = std::min(linesPerBlock, lines - first);
        for (int64_t line = 0; line < count; ++line) {
          findTaps(rows, down, first + line, channel, taps);
          simd::sumTapPairs(taps, across.output, rows.pixelStep(), width,
                            sums.writable<int32_t>() + line * across.output * width);
        }
        const int64_t pixels = count * across.output;
        if (isWide)
          simd::addPartialSums({sums.data<int32_t>(), pixels, width, nullptr, 0, true}, isWide,
                               totals.writable<uint8_t>());
        sink({first * across.output, pixels, channel, std::min(width, channels_ - channel),
              totals.data(), width, isWide, 0, weightSums_.data()});
      }
    }
  }

private:
  /// Those that fall on the image, for one row of the output. `line` counts through all images.
  void findTaps(PairedRows &rows, const WindowAxis &down, int64_t line, int64_t channel,
                std::vector<simd::TapPair> &taps) const {
    const int64_t y = line % down.output;
    const auto [begin, end] = down.tapsInside(y);
    taps.clear();
    for (int64_t tap = begin; tap < end; ++tap) {
      const Pair *values = rows[line / down.output * down.input + down.inputAt(y, tap)];
      for (int64_t pair = 0; pair < pairsPerRow_; ++pair)
        taps.push_back({values + pair * rows.tapPairStep(),
                        weights_.data<Pair>() + (tap * pairsPerRow_ + pair) * padded_ + channel});
    }
  }

  int64_t channels_;
  int64_t padded_;
  int64_t pairsPerRow_;
  /// Zeros, as the zero point is subtracted before the products.
  std::vector<int32_t> weightSums_;
  Tensor weights_;
};

/// The largest distance of any value of the type from the zero point.
int64_t reachOf(const Integers &integers) {
  const Bounds bounds = boundsOf(integers.values.type());
  return std::max(int64_t{bounds.high} + 1 - integers.zeroPoint,
                  int64_t{integers.zeroPoint} - bounds.low);
}

} // namespace

std::unique_ptr<IntegerFilter> makeDepthwiseFilter(Call &call, const Integers &weights,
                                                   const Integers &input) {
  const Tensor &values = weights.values;
  const int64_t taps = values.dim(1) * values.dim(2);
  const bool fitsPairs = reachOf(input) <= -INT16_MIN && reachOf(weights) <= -INT16_MIN;
  if (fitsPairs && taps * reachOf(input) * reachOf(weights) <= INT32_MAX)
    return std::make_unique<DepthwiseFilter>(weights);
  const Tensor filters =
      materialize(call, values, View::dense(values.shape()).permuted({3, 1, 2, 0}));
  return makeDenseFilter({filters, weights.zeroPoint}, values.dim(3), /*isLasting=*/false);
}

} // namespace quantlens::exec
