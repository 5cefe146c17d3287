#include "core/passes/lowering/Rules.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace quantlens::passes::lowering {
using namespace mlir;
using tensorflow::Window;

namespace {

/// TensorFlow Lite has the channels last. This gets an op's input there, and its result back.
class ChannelsLast {
public:
  ChannelsLast(Node node, Draft &draft, int64_t rank) : node_(node), draft_(draft) {
    order_ = llvm::to_vector(llvm::seq(rank));
    if (node.isChannelsFirst())
      std::rotate(order_.begin() + 1, order_.begin() + 2, order_.end());
  }

  ArrayRef<int64_t> order() const { return order_; }
  Value input(Value value) const { return draft_.transpose(value, order_); }

  /// With the window's explicit padding.
  Value input(Value value, const Window &window, Value filling = nullptr) const {
    Integers margins = {0, 0};
    margins.append(window.explicitPadding);
    margins.append({0, 0});
    return draft_.pad(input(value), margins, filling);
  }

  Values result(StringRef builtin, ValueRange operands, const Options &options) const {
    const TensorType type = node_.resultType();
    Integers shape(order_.size(), ShapedType::kDynamic);
    if (type.hasRank() && type.getRank() == std::ssize(order_))
      shape = applyPermutation(type.getShape(), order_);
    return {draft_.transpose(draft_.create(builtin, type.clone(shape), operands, options),
                             invertPermutationVector(order_))};
  }

private:
  Node node_;
  Draft &draft_;
  Integers order_;
};

Options slideOptions(const Window &window) {
  Options options = {{"padding", window.padding}, {fusedActivation, "NONE"}};
  for (const auto [name, stride] :
       llvm::zip(std::array{"stride_w", "stride_h", "stride_d"}, llvm::reverse(window.strides)))
    options.emplace_back(name, stride);
  return options;
}

Options convolutionOptions(const Window &window) {
  Options options = slideOptions(window);
  for (const auto [name, factor] :
       llvm::zip(std::array{"dilation_w_factor", "dilation_h_factor", "dilation_d_factor"},
                 llvm::reverse(window.dilations)))
    options.emplace_back(name, factor);
  return options;
}

ArrayRef<int64_t> filterShapeOf(Node node, size_t rank) {
  const ArrayRef<int64_t> shape = shapeOf(floatOperand(node, 1));
  if (shape.size() != rank || ShapedType::isDynamicShape(shape) || !checkedElementCount(shape))
    fail("its filter does not have a fixed shape of rank {0}", rank);
  return shape;
}

/// Before: Conv2D(%x, %filter : HWIO)
/// After:  conv_2d(%x, %filter : OHWI, zeros). In three dimensions the filter keeps its layout.
template <size_t SpatialRank>
Values convolution(Node node, Draft &draft) {
  const Window window = node.window(SpatialRank);
  const int64_t channels = filterShapeOf(node, SpatialRank + 2).back();
  const ChannelsLast layout(node, draft, SpatialRank + 2);
  const Value input = layout.input(floatOperand(node), window);
  const Value filter =
      SpatialRank == 2 ? draft.transpose(node.operand(1), {3, 0, 1, 2}) : node.operand(1);
  return layout.result(SpatialRank == 2 ? "CONV_2D" : "CONV_3D",
                       {input, filter, draft.zeroBias(channels)}, convolutionOptions(window));
}

/// Before: DepthwiseConv2dNative(%x, %filter : H x W x C x M)
/// After:  depthwise_conv_2d(%x, %filter : 1 x H x W x CM, zeros)
Values depthwiseConvolution(Node node, Draft &draft) {
  const Window window = node.window(2);
  const ArrayRef<int64_t> shape = filterShapeOf(node, 4);
  const int64_t channels = shape[2] * shape[3];
  Options options = convolutionOptions(window);
  options.emplace_back("depth_multiplier", shape[3]);
  const ChannelsLast layout(node, draft, 4);
  return layout.result("DEPTHWISE_CONV_2D",
                       {layout.input(floatOperand(node), window),
                        draft.reshape(node.operand(1), {1, shape[0], shape[1], channels}),
                        draft.zeroBias(channels)},
                       options);
}

/// Before: Conv2DBackpropInput(%shape, %filter : HWOI, %x)
/// After:  transpose_conv(%shape, %filter : OHWI, %x, zeros)
template <size_t SpatialRank>
Values transposedConvolution(Node node, Draft &draft) {
  constexpr int64_t rank = SpatialRank + 2;
  const Window window = node.window(SpatialRank);
  if (llvm::count(window.dilations, 1) != SpatialRank ||
      llvm::count(window.explicitPadding, 0) != 2 * SpatialRank)
    fail("its builtin has neither dilation nor explicit padding");
  if (shapeOf(node.operand(0)) != ArrayRef(rank))
    fail("it does not state the size of each of its result's axes");
  const int64_t channels = filterShapeOf(node, rank)[SpatialRank];
  const ChannelsLast layout(node, draft, rank);
  Value shape = draft.toInt32(node.operand(0));
  if (node.isChannelsFirst())
    shape = draft.create("GATHER", shape.getType(), {shape, draft.integers(layout.order())},
                         {{"axis", 0}});
  const Value filter =
      SpatialRank == 2 ? draft.transpose(node.operand(1), {2, 0, 1, 3}) : node.operand(1);
  return layout.result(
      SpatialRank == 2 ? "TRANSPOSE_CONV" : "CONV_3D_TRANSPOSE",
      {shape, filter, layout.input(floatOperand(node, 2)), draft.zeroBias(channels)},
      slideOptions(window));
}

/// Before: MaxPool(%x) with explicit padding
/// After:  max_pool_2d(padv2(%x, the lowest float))
Values pool(Node node, Draft &draft) {
  const Window window = node.window(2);
  Options options = slideOptions(window);
  options.append({{"filter_height", window.size[0]}, {"filter_width", window.size[1]}});
  const ChannelsLast layout(node, draft, 4);
  const Value lowest = draft.real(std::numeric_limits<float>::lowest());
  return layout.result(node.kind() == "AvgPool" ? "AVERAGE_POOL_2D" : "MAX_POOL_2D",
                       layout.input(floatOperand(node), window, lowest), options);
}

Values depthAndSpace(Node node, Draft &draft) {
  requireType(node.operand(), "filou");
  const ChannelsLast layout(node, draft, 4);
  return layout.result(node.kind() == "DepthToSpace" ? "DEPTH_TO_SPACE" : "SPACE_TO_DEPTH",
                       layout.input(node.operand()), {{"block_size", node.integer("block_size")}});
}

/// `vector` in the shape that broadcasts along the channels of the op's input.
Value alongChannels(Node node, Draft &draft, Value vector) {
  if (!node.isChannelsFirst())
    return vector;
  Integers shape(std::max<size_t>(shapeOf(node.operand()).size(), 2) - 1, 1);
  shape.front() = shapeOf(vector).size() == 1 ? shapeOf(vector).front() : ShapedType::kDynamic;
  return draft.reshape(vector, shape);
}

Values biasAdd(Node node, Draft &draft) {
  requireType(node.operand(), "fil");
  return {draft.binary("ADD", node.operand(), alongChannels(node, draft, node.operand(1)))};
}

/// Before: FusedBatchNorm(%x, %scale, %offset, %mean, %variance)
/// After:  %x * %factor + (%offset - %mean * %factor), where %factor = %scale / sqrt(%variance + e)
/// In training mode, which is also how layer norms use it, the moments are those of %x.
Values batchNorm(Node node, Draft &draft) {
  const Value input = floatOperand(node);
  const auto parameter = [&](size_t index) {
    return alongChannels(node, draft, floatOperand(node, index));
  };
  Value mean;
  Value variance;
  if (node.flag("is_training")) {
    const ArrayRef<int64_t> shape = shapeOf(input);
    const size_t channels = resolveAxis(node.isChannelsFirst() ? 1 : -1, shape.size());
    Integers kept(shape.size(), 1);
    kept[channels] = shape[channels];
    auto axes = llvm::to_vector(llvm::seq(std::ssize(shape)));
    axes.erase(axes.begin() + channels);
    const auto average = [&](Value value) {
      return draft.create("MEAN", node.resultType().clone(kept), {value, draft.integers(axes)},
                          {{"keep_dims", true}});
    };
    mean = average(input);
    const Value deviation = draft.binary("SUB", input, mean);
    variance = average(draft.binary("MUL", deviation, deviation));
  } else {
    mean = parameter(3);
    variance = parameter(4);
  }
  const Value spread = draft.binary("ADD", variance, draft.real(node.real("epsilon")));
  const Value factor = draft.binary("MUL", parameter(1), draft.unary("RSQRT", spread));
  const Value shift = draft.binary("SUB", parameter(2), draft.binary("MUL", mean, factor));
  return {draft.binary("ADD", draft.binary("MUL", input, factor), shift)};
}

} // namespace

std::vector<Rule> layerRules() {
  return {
      {"LowerConvolution", "Conv2D", convolution<2>},
      {"LowerConvolution", "Conv3D", convolution<3>},
      {"LowerDepthwiseConvolution", "DepthwiseConv2dNative", depthwiseConvolution},
      {"LowerTransposedConvolution", "Conv2DBackpropInput", transposedConvolution<2>},
      {"LowerTransposedConvolution", "Conv3DBackpropInputV2", transposedConvolution<3>},
      {"LowerPooling", "AvgPool MaxPool MaxPoolV2", pool},
      {"LowerToBuiltin", "DepthToSpace SpaceToDepth", depthAndSpace},
      {"LowerBiasAdd", "BiasAdd BiasAddV1", biasAdd},
      {"LowerBatchNorm", "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batchNorm},
  };
}

} // namespace quantlens::passes::lowering
