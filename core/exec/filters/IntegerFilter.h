#pragma once

#include "core/exec/Kernel.h"
#include "core/exec/simd/Sums.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>

namespace quantlens::exec {

/// An int8, uint8 or int16 tensor, and the value in it that stands for zero.
struct Integers {
  Tensor values;
  int32_t zeroPoint = 0;
};

/// How a filter slides down an image and across it.
using Windows = std::array<WindowAxis, 2>;
/// For a filter of one tap, over an image of one row.
inline Windows alongRow(int64_t pixels) {
  return {WindowAxis(), {.input = pixels, .output = pixels}};
}

/// A layer's weights, laid out for summing their products with an input exactly. Threads share it.
class IntegerFilter {
public:
  using Sink = llvm::function_ref<void(const simd::SumBlock &)>;

  virtual ~IntegerFilter() = default;

  /// Hands over all sums, in blocks that fit the cache. `images` is [batch, height, width,
  /// channels]. Sums that are not wide wrap at 32 bits. There must be at least one.
  virtual void apply(Call &call, const Integers &images, const Windows &windows, bool isWide,
                     Sink sink) const = 0;
};

// No size of the weights may be 0. Those that are `isLasting` are worth packing.

/// `weights` is [output channels, height, width, input channels of one group].
std::unique_ptr<IntegerFilter> makeDenseFilter(const Integers &weights, int64_t groups,
                                               bool isLasting);
/// `weights` is [1, height, width, channels]. All images must have `input`'s type and, unless it is
/// int8 with a zero point that fits, its zero point.
std::unique_ptr<IntegerFilter> makeDepthwiseFilter(Call &call, const Integers &weights,
                                                   const Integers &input);
/// `weights` is as for a dense filter. The windows are those of the convolution that it is the
/// transpose of.
std::unique_ptr<IntegerFilter> makeTransposedFilter(Call &call, const Integers &weights,
                                                    bool isLasting);

/// The type of sums.
inline ElementType sumType(bool isWide) {
  return isWide ? ElementType::Int64 : ElementType::Int32;
}

} // namespace quantlens::exec
