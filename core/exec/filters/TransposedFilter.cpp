#include "core/exec/filters/IntegerFilter.h"
#include "core/exec/kernels/Common.h"

namespace quantlens::exec {
namespace {

/// Multiplies each input pixel by all taps at once, and adds each tap's sums to the output pixel
/// that it reaches.
class TransposedFilter : public IntegerFilter {
public:
  TransposedFilter(Call &call, const Integers &weights, bool isLasting)
      : channels_(weights.values.dim(0)), weightSums_(channels_) {
    const Tensor &values = weights.values;
    const Tensor tapsFirst =
        materialize(call, values, View::dense(values.shape()).permuted({1, 2, 0, 3}));
    const int64_t depth = values.dim(3);
    taps_ = makeDenseFilter(
        {tapsFirst.reshaped({values.count() / depth, 1, 1, depth}), weights.zeroPoint}, 1,
        isLasting);
  }

  void apply(Call &call, const Integers &images, const Windows &windows, bool isWide,
             Sink sink) const override {
    const ShapeRef shape = images.values.shape();
    const int64_t outputs = shape[0] * windows[0].input * windows[1].input;
    Tensor totals = call.scratch(sumType(isWide), {outputs, channels_});
    totals.fillWithZeros();
    if (const int64_t pixels = elementCount(shape.drop_back()); pixels > 0)
      taps_->apply(call, {images.values.reshaped({1, 1, pixels, shape[3]}), images.zeroPoint},
                   alongRow(pixels), isWide, [&](const simd::SumBlock &block) {
                     if (isWide)
                       scatter(block, shape, windows, totals.writable<int64_t>());
                     else
                       scatter(block, shape, windows, totals.writable<int32_t>());
                   });
    sink({0, outputs, 0, channels_, totals.data(), channels_, isWide, 0, weightSums_.data()});
  }

private:
  template <typename Sum>
  void scatter(const simd::SumBlock &block, ShapeRef shape, const Windows &windows,
               Sum *totals) const {
    const auto &[down, across] = windows;
    std::vector<Sum> offsets(block.columns);
    for (int64_t column = 0; column < block.columns; ++column)
      offsets[column] = static_cast<Sum>(block.zeroPoint * block.weightSums[column]);

    const int64_t channels = channels_;
    for (int64_t row = 0; row < block.rows;) {
      const int64_t line = (block.firstRow + row) / shape[2];
      const int64_t left = (block.firstRow + row) % shape[2];
      const int64_t count = std::min(shape[2] - left, block.rows - row);
      const int64_t y = line % shape[1];
      const auto [begin, end] = down.tapsInside(y);
      for (int64_t tap = begin; tap < end; ++tap) {
        Sum *target = totals + (line / shape[1] * down.input + down.inputAt(y, tap)) *
                                   across.input * channels;
        const int64_t column = tap * across.taps * channels;
        const Sum *sums = static_cast<const Sum *>(block.sums) + row * block.rowStep + column;
        for (int64_t x = left; x < left + count; ++x, sums += block.rowStep) {
          // Neighbouring taps reach neighbouring pixels.
          const int64_t start = across.inputAt(x, 0) * channels;
          const int64_t length = std::min(across.taps * channels, across.input * channels - start);
          for (int64_t i = std::max<int64_t>(0, -start); i < length; ++i)
            target[start + i] += sums[i] - offsets[column + i];
        }
      }
      row += count;
    }
  }

  int64_t channels_;
  /// Zeros, as the zero point is taken out while scattering.
  std::vector<int32_t> weightSums_;
  std::unique_ptr<IntegerFilter> taps_;
};

} // namespace

std::unique_ptr<IntegerFilter> makeTransposedFilter(Call &call, const Integers &weights,
                                                    bool isLasting) {
  return std::make_unique<TransposedFilter>(call, weights, isLasting);
}

} // namespace quantlens::exec
