#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/IntegerLayer.h"
#include "core/exec/kernels/Weights.h"

namespace quantlens::exec {
namespace {

[[noreturn]] void failOnChannels(const Tensor &input, const Tensor &weights) {
  fail("its filter of shape {0} does not fit the channels of its input of shape {1}",
       formatShape(weights.shape()), formatShape(input.shape()));
}

/// `letters` names the spatial axes as the options do. In both shapes they follow the first axis.
std::vector<WindowAxis> filterAxes(const Options &options, std::string_view letters, ShapeRef input,
                                   ShapeRef filter) {
  std::vector<WindowAxis> axes;
  for (const auto [index, letter] : llvm::enumerate(letters))
    axes.push_back(slide(options, input[index + 1], filter[index + 1],
                         options.integer(std::string("stride_") + letter),
                         options.integer(std::string("dilation_") + letter + "_factor", 1)));
  return axes;
}

/// For an op whose weights are quantized.
void applyIntegers(Call &call, IntegerLayer::Kind kind, const Tensor &input,
                   llvm::ArrayRef<WindowAxis> axes, Tensor &output, int64_t groups = 1) {
  if (output.count() > 0)
    IntegerLayer::of(
        call, kind, [&] { return call.input(1); }, groups)
        ->apply(call, input, {axes[0], axes[1]}, output);
}

/// The 3D ops store their filters with the taps first.
Tensor reorderedFilter(Call &call, ShapeRef order) {
  const Tensor &weights = call.input(1);
  requireRank(weights.shape(), order.size(), "its filter");
  return materialize(call, weights, View::dense(weights.shape()).permuted(order));
}

/// `weights` has its output channels first and its input channels last.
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

  shape.axes = filterAxes(call.options(), letters, input.shape(), weights.shape());
  Shape outputShape{shape.batch};
  for (const WindowAxis &axis : shape.axes)
    outputShape.push_back(axis.output);
  outputShape.push_back(shape.outputChannels);
  Tensor &output = call.allocate(outputShape);
  if (isFloat(weights.type()))
    applyWeights(call, shape, weights, output);
  else
    applyIntegers(call, IntegerLayer::Kind::Convolution, input, shape.axes, output, shape.groups);
}

void conv2D(Call &call) {
  convolve(call, call.input(1), "hw");
}

void conv3D(Call &call) {
  convolve(call, reorderedFilter(call, {4, 0, 1, 2, 3}), "dhw");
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
  const std::vector<WindowAxis> axes =
      filterAxes(call.options(), "hw", input.shape(), weights.shape());
  if (!isFloat(weights.type()))
    return applyIntegers(call, IntegerLayer::Kind::Depthwise, input, axes,
                         call.allocate({input.dim(0), axes[0].output, axes[1].output, channels}));
  slideOverImages(call, simd::Windowed::WeightedSum, input,
                  {.rows = axes[0],
                   .columns = axes[1],
                   .bounds = activationOf(call.options()),
                   .weights = weights.data(),
                   .bias = biasOf(call.input(2), channels)});
}

/// Narrows views of a transposed convolution's input and output to the positions that `tap` links.
/// `forward` is the convolution that it is the transpose of.
void linkByTap(View &input, View &output, size_t axis, const WindowAxis &forward, int64_t tap) {
  // Where a tap lands as the window moves is itself a window, whose dilation is the stride.
  const WindowAxis landings{.input = forward.input,
                            .taps = input.shape[axis],
                            .dilation = forward.stride,
                            .padBefore = -forward.inputAt(0, tap)};
  const auto [begin, end] = landings.tapsInside(0);
  input = input.sliced(axis, begin, end - begin);
  output = output.sliced(axis, forward.inputAt(begin, tap), end - begin, forward.stride);
}

/// Each tap is one matrix product, added to the output positions that the tap reaches.
void convolveTransposed(Call &call, const Tensor &weights, std::string_view letters) {
  const size_t rank = letters.size() + 2;
  const Shape shape = call.input(0).integers(rank, "its output shape");
  const Tensor &input = call.input(2);
  requireRank(input.shape(), rank, "its input");
  requireRank(weights.shape(), rank, "its filter");
  const int64_t depth = input.shape().back();
  const int64_t channels = shape.back();
  const ShapeRef window = weights.shape().slice(1, letters.size());
  requireShape(weights.shape(), joined({{channels}, window, {depth}}), "its filter");
  requireShape(shape, joined({{input.dim(0)}, ShapeRef(shape).drop_front()}), "its result");
  Tensor &output = call.allocate(shape);
  const std::vector<WindowAxis> axes = filterAxes(call.options(), letters, shape, weights.shape());
  if (!isFloat(weights.type()))
    return applyIntegers(call, IntegerLayer::Kind::Transposed, input, axes, output);
  fillWithBias(output, biasOf(call.input(3), channels));

  const ShapeRef pixels = input.shape().drop_back();
  Tensor products = call.scratch(ElementType::Float32, joined({pixels, {channels}}));
  float *sums = output.writable();
  const int64_t taps = elementCount(window);
  const Shape tapStrides = View::dense(window).strides;
  for (int64_t tap = 0; tap < taps; ++tap) {
    dnn::multiply({input.data(), depth}, {weights.data() + tap * depth, taps * depth, true},
                  products.writable(), elementCount(pixels), channels, depth);
    View from = View::dense(products.shape());
    View to = View::dense(shape);
    for (const auto [index, axis] : llvm::enumerate(axes))
      linkByTap(from, to, index + 1, axis, tap / tapStrides[index] % axis.taps);
    forEachElement([&](int64_t product, int64_t sum) { sums[sum] += products.data()[product]; },
                   from, to);
  }
  simd::clamp(activationOf(call.options()), sums, sums, output.count());
}

void transposeConv(Call &call) {
  convolveTransposed(call, call.input(1), "hw");
}

void conv3DTranspose(Call &call) {
  convolveTransposed(call, reorderedFilter(call, {3, 0, 1, 2, 4}), "dhw");
}

} // namespace

std::span<const Kernel> convolutionKernels() {
  static constexpr Kernel kernels[] = {
      {"CONV_2D", "f f f? -> f", conv2D},
      {"CONV_2D", "f w f? -> f", conv2D},
      {"CONV_2D", "A w i? -> A", conv2D},
      {"CONV_3D", "f f f? -> f", conv3D},
      {"CONV_3D_TRANSPOSE", "i f f f? -> f", conv3DTranspose},
      {"DEPTHWISE_CONV_2D", "f f f? -> f", depthwiseConv2D},
      {"DEPTHWISE_CONV_2D", "f w f? -> f", depthwiseConv2D},
      {"DEPTHWISE_CONV_2D", "A w i? -> A", depthwiseConv2D},
      {"TRANSPOSE_CONV", "i f f f? -> f", transposeConv},
      {"TRANSPOSE_CONV", "i w f f? -> f", transposeConv},
      {"TRANSPOSE_CONV", "i w A i? -> A", transposeConv},
  };
  return kernels;
}

} // namespace quantlens::exec
