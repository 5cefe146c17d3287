#pragma once

#include "core/exec/Kernel.h"
#include "core/exec/View.h"
#include "core/exec/simd/Simd.h"

/// What kernels of several families are built from.
namespace quantlens::exec {

/// The bounds of the option `fused_activation_function`. Like the runtime, this ignores TANH.
Clamp activationOf(const Options &options);

/// Applies the option `padding`. Throws an Error for sizes that make no sense.
WindowAxis slide(const Options &options, int64_t input, int64_t taps, int64_t stride,
                 int64_t dilation = 1);

/// Filters each channel of each image on its own, and makes the result the op's. The filter brings
/// all but the images.
Tensor &slideOverImages(Call &call, simd::Windowed function, const Tensor &images,
                        simd::WindowedImage filter);

/// The elements of `view` as a tensor of their own. Copies them unless they are the whole source.
Tensor materialize(Call &call, const Tensor &source, const View &view);

/// Makes the op's result a copy of `source`, for the kernel to change.
Tensor &startFromCopy(Call &call, const Tensor &source);

/// Makes the op's result the pieces, one after the other along `axis`.
Tensor &join(Call &call, llvm::ArrayRef<Tensor> pieces, size_t axis);

/// Sets every element to the one that `value` must hold.
void fillWith(Tensor &tensor, const Tensor &value);

/// Throws an Error unless `index` lies in [0, size).
void requireIndex(int64_t index, int64_t size);

/// The positions `indices` along `axis`, for each of `batches` equal parts of the source its own
/// share of the indices. Throws an Error if one is out of range.
Tensor takeAlongAxis(Call &call, const Tensor &source, size_t axis, ShapeRef indices,
                     int64_t batches = 1);

/// Broadcasts both float operands to `output`, which may be `left`.
void combineFloats(simd::Binary function, const Tensor &left, const Tensor &right, Tensor &output,
                   Clamp bounds = {});

/// Makes the op's result `function(left, right)` of the two, broadcast together.
template <typename In, typename Function>
void zipTensors(Call &call, const Tensor &left, const Tensor &right, Function function) {
  using Out = std::invoke_result_t<Function, In, In>;
  const Shape shape = broadcastShape(left.shape(), right.shape());
  Out *output = call.allocate(shape).writable<Out>();
  forEachElement(
      [&](int64_t l, int64_t r) { *output++ = function(left.data<In>()[l], right.data<In>()[r]); },
      View::dense(left.shape()).broadcastTo(shape), View::dense(right.shape()).broadcastTo(shape));
}

template <typename In, typename Function>
void zipOperands(Call &call, Function function) {
  zipTensors<In>(call, call.input(0), call.input(1), function);
}

} // namespace quantlens::exec
