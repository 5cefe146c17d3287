#include "core/exec/kernels/Common.h"

#include <cstring>

namespace quantlens::exec {

Clamp activationOf(const Options &options) {
  const std::string_view name = options.text("fused_activation_function");
  if (name == "RELU")
    return {.low = 0};
  if (name == "RELU6")
    return {0, 6};
  if (name == "RELU_N1_TO_1")
    return {-1, 1};
  return {};
}

WindowAxis slide(const Options &options, int64_t input, int64_t taps, int64_t stride,
                 int64_t dilation) {
  // Far beyond any real model, and small enough for oneDNN's 32-bit arithmetic.
  constexpr int64_t limit = 1 << 22;
  const auto isSound = [](int64_t value) { return value >= 1 && value <= limit; };
  WindowAxis axis{input, 0, taps, stride, dilation};
  if (!isSound(taps) || !isSound(stride) || !isSound(dilation) || !isSound(axis.span()))
    fail("its window has size {0}, stride {1} and dilation {2}; each must be at least 1, and the "
         "window at most {3} wide",
         taps, stride, dilation, limit);
  const int64_t starts = options.text("padding") == "VALID" ? input - axis.span() + 1 : input;
  axis.output = (starts + stride - 1) / stride;
  if (axis.output < 0)
    fail("its window of {0} does not fit into {1} without padding", axis.span(), input);
  axis.padBefore = std::max<int64_t>(0, (axis.output - 1) * stride + axis.span() - input) / 2;
  return axis;
}

Tensor &slideOverImages(Call &call, simd::Windowed function, const Tensor &images,
                        simd::WindowedImage filter) {
  filter.channels = images.dim(3);
  Tensor &output =
      call.allocate({images.dim(0), filter.rows.output, filter.columns.output, filter.channels});
  for (int64_t image = 0; image < images.dim(0) && output.count() > 0; ++image) {
    filter.input = images.data() + image * (images.count() / images.dim(0));
    filter.output = output.writable() + image * (output.count() / images.dim(0));
    simd::slideWindow(function, filter);
  }
  return output;
}

Tensor materialize(Call &call, const Tensor &source, const View &view) {
  const View dense = View::dense(view.shape);
  bool isWhole = elementCount(view.shape) == source.count();
  for (size_t axis = 0; axis < view.shape.size(); ++axis)
    isWhole &= view.shape[axis] == 1 || view.strides[axis] == dense.strides[axis];
  if (isWhole)
    return source.reshaped(view.shape);
  Tensor copy = call.scratch(source.type(), view.shape);
  copyView(source, view, copy, dense);
  return copy;
}

Tensor &startFromCopy(Call &call, const Tensor &source) {
  Tensor &output = call.allocate(source.shape());
  std::ranges::copy(source.bytes().span(), output.writable<uint8_t>());
  return output;
}

Tensor &join(Call &call, llvm::ArrayRef<Tensor> pieces, size_t axis) {
  Shape shape(pieces.front().shape());
  int64_t total = 0;
  for (const Tensor &piece : pieces) {
    requireRank(piece.shape(), shape.size(), "an operand");
    shape[axis] = piece.dim(axis);
    requireShape(piece.shape(), shape, "an operand");
    total += piece.dim(axis);
  }
  shape[axis] = total;
  Tensor &output = call.allocate(shape);
  int64_t first = 0;
  for (const Tensor &piece : pieces) {
    copyView(piece, View::dense(piece.shape()), output,
             View::dense(shape).sliced(axis, first, piece.dim(axis)));
    first += piece.dim(axis);
  }
  return output;
}

void fillWith(Tensor &tensor, const Tensor &value) {
  requireCount(value, 1, "its fill value");
  copyView(value, View().broadcastTo(tensor.shape()), tensor, View::dense(tensor.shape()));
}

void requireIndex(int64_t index, int64_t size) {
  if (index < 0 || index >= size)
    fail("index {0} lies outside an axis of size {1}", index, size);
}

Tensor takeAlongAxis(Call &call, const Tensor &source, size_t axis, ShapeRef indices,
                     int64_t batches) {
  const AxisSplit split(source.shape(), axis);
  for (const int64_t index : indices)
    requireIndex(index, split.size);

  Shape shape(source.shape());
  shape[axis] = batches == 0 ? 0 : std::ssize(indices) / batches;
  Tensor taken = call.scratch(source.type(), shape);
  const size_t rowBytes = split.inner * source.width();
  uint8_t *target = taken.writable<uint8_t>();
  for (int64_t outer = 0; outer < split.outer && taken.count() > 0; ++outer) {
    const int64_t batch = outer / (split.outer / batches);
    for (const int64_t index : indices.slice(batch * shape[axis], shape[axis])) {
      std::memcpy(target, source.data<uint8_t>() + (outer * split.size + index) * rowBytes,
                  rowBytes);
      target += rowBytes;
    }
  }
  return taken;
}

void combineFloats(simd::Binary function, const Tensor &left, const Tensor &right, Tensor &output,
                   Clamp bounds) {
  const ShapeRef shape = output.shape();
  forEachPlane({View::dense(left.shape()).broadcastTo(shape),
                View::dense(right.shape()).broadcastTo(shape), View::dense(shape)},
               [&](const Plane &plane) {
                 simd::combine(function, plane, left.data(), right.data(), output.writable(),
                               bounds);
               });
}

} // namespace quantlens::exec
