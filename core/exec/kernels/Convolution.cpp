#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/Weights.h"

namespace quantlens::exec {
namespace {

[[noreturn]] void failOnChannels(const Tensor &input, const Tensor &weights) {
  fail("its filter of shape {0} does not fit the channels of its input of shape {1}",
       formatShape(weights.shape()), formatShape(input.shape()));
}

WindowAxis filterAxis(const Options &options, const std::string &letter, int64_t input,
                      int64_t taps) {
  return slide(options, input, taps, options.integer("stride_" + letter),
               options.integer("dilation_" + letter + "_factor", 1));
}

/// `weights` has its output channels first. `letters` names the spatial axes as the options do.
void convolve(Call &call, const Tensor &weights, std::string_view letters) {
  const Tensor &input = call.input(0);
  requireRank(input.shape(), letters.size() + 2, "its input");
  requireRank(weights.shape(), letters.size() + 2, "its filter");
  dnn::ConvolutionShape shape{input.dim(0), input.shape().back(), weights.dim(0)};
  const int64_t groupSize = weights.shape().back();
  shape.groups = groupSize == 0 ? 0 : shape.inputChannels / groupSize;
  if (shape.groups == 0 || shape.inputChannels % groupSize != 0 ||
      shape.outputChannels % shape.groups != 0)
    failOnChannels(input, weights);

  Shape outputShape{shape.batch};
  for (const auto [index, letter] : llvm::enumerate(letters)) {
    shape.axes.push_back(
        filterAxis(call.options(), {letter}, input.dim(index + 1), weights.dim(index + 1)));
    outputShape.push_back(shape.axes.back().output);
  }
  outputShape.push_back(shape.outputChannels);
  applyWeights(call, shape, weights, call.allocate(outputShape));
}

void conv2D(Call &call) {
  convolve(call, call.input(1), "hw");
}

void conv3D(Call &call) {
  const Tensor &weights = call.input(1);
  requireRank(weights.shape(), 5, "its filter");
  convolve(call, materialize(call, weights, View::dense(weights.shape()).permuted({4, 0, 1, 2, 3})),
           "dhw");
}

/// The shapes decide the depth multiplier: converters have written wrong values for the option.
void depthwiseConv2D(Call &call) {
  Tensor input = call.input(0);
  const Tensor &weights = call.input(1);
  requireRank(input.shape(), 4, "its input");
  requireRank(weights.shape(), 4, "its filter");
  const int64_t channels = weights.dim(3);
  if (weights.dim(0) != 1 || input.dim(3) == 0 || channels % input.dim(3) != 0)
    failOnChannels(input, weights);

  const View repeated = View::dense({input.count(), 1});
  input = materialize(call, input, repeated.broadcastTo({input.count(), channels / input.dim(3)}))
              .reshaped(joined({input.shape().drop_back(), {channels}}));
  slideOverImages(call, simd::Windowed::WeightedSum, input,
                  {.rows = filterAxis(call.options(), "h", input.dim(1), weights.dim(1)),
                   .columns = filterAxis(call.options(), "w", input.dim(2), weights.dim(2)),
                   .bounds = activationOf(call.options()),
                   .weights = weights.data(),
                   .bias = biasOf(call.input(2), channels)});
}

/// Narrows views of a transposed convolution's input and output to the positions that `tap` links.
/// `forward` is the convolution that it is the transpose of.
void linkByTap(View &input, View &output, size_t axis, const WindowAxis &forward, int64_t tap) {
  // Where a tap lands as the window moves is itself a window, with stride and dilation swapped.
  const WindowAxis landings{.input = forward.input,
                            .taps = input.shape[axis],
                            .dilation = forward.stride,
                            .padBefore = forward.padBefore};
  const auto [begin, end] = landings.tapsInside(tap);
  input = input.sliced(axis, begin, end - begin);
  output = output.sliced(axis, forward.inputAt(begin, tap), end - begin, forward.stride);
}

/// Each tap is one matrix product, added to the output positions that the tap reaches.
void transposeConv(Call &call) {
  const Shape shape = call.input(0).integers(4, "its output shape");
  const Tensor &weights = call.input(1);
  const Tensor &input = call.input(2);
  requireRank(input.shape(), 4, "its input");
  requireRank(weights.shape(), 4, "its filter");
  const int64_t depth = input.dim(3);
  const int64_t channels = shape[3];
  requireShape(weights.shape(), {channels, weights.dim(1), weights.dim(2), depth}, "its filter");
  requireShape(shape, {input.dim(0), shape[1], shape[2], channels}, "its result");
  Tensor &output = call.allocate(shape);
  const WindowAxis rows = filterAxis(call.options(), "h", shape[1], weights.dim(1));
  const WindowAxis columns = filterAxis(call.options(), "w", shape[2], weights.dim(2));
  fillWithBias(output, biasOf(call.input(3), channels));

  const ShapeRef pixels = input.shape().drop_back();
  Tensor products = call.scratch(ElementType::Float32, joined({pixels, {channels}}));
  const int64_t taps = rows.taps * columns.taps;
  for (int64_t tap = 0; tap < taps; ++tap) {
    dnn::multiply({input.data(), depth}, {weights.data() + tap * depth, taps * depth, true},
                  products.writable(), elementCount(pixels), channels, depth);
    View from = View::dense(products.shape());
    View to = View::dense(shape);
    linkByTap(from, to, 1, rows, tap / columns.taps);
    linkByTap(from, to, 2, columns, tap % columns.taps);
    float *sums = output.writable();
    forEachElement([&](int64_t product, int64_t sum) { sums[sum] += products.data()[product]; },
                   from, to);
  }
  simd::clamp(activationOf(call.options()), output.data(), output.writable(), output.count());
}

} // namespace

std::span<const Kernel> convolutionKernels() {
  static constexpr Kernel kernels[] = {
      {"CONV_2D", "f f f? -> f", conv2D},
      {"CONV_3D", "f f f? -> f", conv3D},
      {"DEPTHWISE_CONV_2D", "f f f? -> f", depthwiseConv2D},
      {"TRANSPOSE_CONV", "i f f f? -> f", transposeConv},
  };
  return kernels;
}

} // namespace quantlens::exec
