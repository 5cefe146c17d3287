#include "core/formats/tensorflow/ShapeRules.h"

#include <llvm/Support/MathExtras.h>

#include <map>

namespace quantlens::tensorflow {
using llvm::ArrayRef;

namespace {

Results sameShape(const ShapeQuery &op) {
  return {Knowledge{op.known().shape}};
}

Results broadcast(const ShapeQuery &op) {
  Sizes shape;
  for (const Knowledge &operand : op.operands()) {
    if (!operand.shape)
      return {};
    shape = broadcastSizes(shape, *operand.shape);
  }
  return shaped(shape);
}

template <typename Combine>
Results arithmetic(const ShapeQuery &op) {
  Results results = broadcast(op);
  const std::optional<Sizes> &left = op.known(0).values;
  const std::optional<Sizes> &right = op.known(1).values;
  if (results.empty() || !left || !right || left->empty() || right->empty() ||
      (op.shape(0) != op.shape(1) && left->size() != 1 && right->size() != 1))
    return results;
  Sizes &values = results[0].values.emplace();
  for (size_t index = 0; index < std::max(left->size(), right->size()); ++index)
    values.push_back(Combine()((*left)[index % left->size()], (*right)[index % right->size()]));
  return results;
}

Results slide(const ShapeQuery &op, size_t spatialRank, ArrayRef<Size> filter, Size channels) {
  const Window window = op.window(spatialRank);
  const bool isChannelsFirst = op.isChannelsFirst();
  Sizes shape = op.shape(0, spatialRank + 2);
  for (size_t axis = 0; axis < spatialRank; ++axis) {
    Size &size = shape[axis + (isChannelsFirst ? 2 : 1)];
    const Size taps = filter.empty() ? window.size[axis] : filter[axis];
    if (window.padding == "VALID")
      size = size + window.explicitPadding[2 * axis] + window.explicitPadding[2 * axis + 1] -
             (taps - 1) * window.dilations[axis];
    size = (size + window.strides[axis] - 1) / window.strides[axis];
  }
  if (!filter.empty())
    (isChannelsFirst ? shape[1] : shape.back()) = channels;
  return shaped(shape);
}

template <size_t SpatialRank>
Results convolution(const ShapeQuery &op) {
  const Sizes filter = op.shape(1, SpatialRank + 2);
  return slide(op, SpatialRank, filter, filter.back());
}

Results depthwiseConvolution(const ShapeQuery &op) {
  const Sizes filter = op.shape(1, 4);
  return slide(op, 2, filter, filter[2] * filter[3]);
}

template <size_t SpatialRank>
Results pool(const ShapeQuery &op) {
  return slide(op, SpatialRank, {}, {});
}

template <size_t SpatialRank>
Results transposedConvolution(const ShapeQuery &op) {
  Sizes shape = op.values(0, SpatialRank + 2);
  (op.isChannelsFirst() ? shape[1] : shape.back()) = op.shape(1, SpatialRank + 2)[SpatialRank];
  return shaped(shape);
}

Results matMul(const ShapeQuery &op) {
  return shaped({op.shape(0, 2)[op.flag("transpose_a")], op.shape(1, 2)[!op.flag("transpose_b")]});
}

Results batchMatMul(const ShapeQuery &op) {
  const Sizes left = op.shape(0);
  const Sizes right = op.shape(1);
  const Size rows = left[resolveAxis(-2, left.size()) + op.flag("adj_x")];
  const Size columns = right[resolveAxis(-2, right.size()) + !op.flag("adj_y")];
  return shaped(concatenated(
      {broadcastSizes(ArrayRef(left).drop_back(2), ArrayRef(right).drop_back(2)), rows, columns}));
}

Results einsum(const ShapeQuery &op) {
  llvm::SmallVector<size_t> ranks;
  for (size_t index = 0; index < op.operands().size(); ++index)
    ranks.push_back(op.shape(index).size());
  const EinsumLabels labels = op.einsumLabels(ranks);
  std::map<char, Size> sizes;
  for (const auto [term, operand] : llvm::zip_equal(labels.operands, op.operands())) {
    for (const auto [label, size] : llvm::zip_equal(term, *operand.shape)) {
      Size &merged = sizes.try_emplace(label, size).first->second;
      merged = broadcastSizes(merged, size).front();
    }
  }
  return shaped(llvm::map_to_vector<4>(labels.result, [&](char label) { return sizes[label]; }));
}

Results reduced(const ShapeQuery &op, bool keepsAxes) {
  const Sizes input = op.shape();
  const llvm::SmallVector<size_t> axes = op.axes(1, input.size());
  Sizes shape;
  for (const auto [axis, size] : llvm::enumerate(input))
    if (const bool isReduced = llvm::is_contained(axes, axis); keepsAxes || !isReduced)
      shape.push_back(isReduced ? 1 : size);
  return shaped(shape);
}

Results reduction(const ShapeQuery &op) {
  Results results = reduced(op, op.flag("keep_dims"));
  if (op.kind() == "Prod" && op.known().values)
    results[0].values = Sizes{productOf(op.values(0))};
  return results;
}

Results resize(const ShapeQuery &op) {
  const Sizes input = op.shape(0, 4);
  return shaped(concatenated({input[0], op.values(1, 2), input[3]}));
}

Results topK(const ShapeQuery &op) {
  Sizes shape = op.shape();
  shape[resolveAxis(-1, shape.size())] = op.values(1, 1)[0];
  return {Knowledge{shape}, Knowledge{shape}};
}

Results segments(const ShapeQuery &op) {
  const Sizes data = op.shape();
  const size_t consumed = std::min(op.shape(1).size(), data.size());
  return shaped(concatenated({op.operands().size() > 2 ? op.values(2, 1)[0] : Size(),
                              ArrayRef(data).drop_front(consumed)}));
}

Results realFourier(const ShapeQuery &op) {
  Sizes shape = op.shape();
  const Sizes lengths = op.values(1);
  for (auto [size, length] : llvm::zip(llvm::reverse(shape), llvm::reverse(lengths)))
    size = length;
  Size &bins = shape[resolveAxis(-1, shape.size())];
  bins = bins / 2 + 1;
  return shaped(shape);
}

Results decodeWav(const ShapeQuery &op) {
  return {Knowledge{Sizes{op.integer("desired_samples"), op.integer("desired_channels")}},
          Knowledge{Sizes()}};
}

Results spectrogram(const ShapeQuery &op) {
  const Sizes audio = op.shape(0, 2);
  const int64_t window = op.integer("window_size");
  const Size samples = audio[0].value() < 0 ? Size() : audio[0];
  return shaped({audio[1], (samples - window) / op.integer("stride") + 1,
                 static_cast<int64_t>(llvm::PowerOf2Ceil(window) / 2 + 1)});
}

Results mfcc(const ShapeQuery &op) {
  const Sizes input = op.shape(0, 3);
  return shaped({input[0], input[1], op.integer("dct_coefficient_count")});
}

const ShapeRule rules[] = {
    {"Abs Acos Acosh Angle Asin Asinh Atan Atanh BiasAdd BiasAddV1 Bucketize Ceil ClipByValue "
     "ComplexAbs Conj Cos Cosh Cumprod Cumsum Digamma Elu Erf Erfc Erfinv Exp Expm1 FFT FFT2D "
     "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel Floor "
     "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 IFFT IFFT2D Imag Inv Invert IsFinite IsInf "
     "IsNan LRN LeakyRelu Lgamma Log Log1p LogSoftmax LogicalNot MatrixBandPart MatrixInverse "
     "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 Neg OnesLike QuantizeAndDequantizeV2 "
     "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 Real Reciprocal Relu Relu6 ReverseSequence "
     "ReverseV2 Rint Roll Round Rsqrt Selu Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt "
     "Square Tan Tanh TensorScatterAdd TensorScatterUpdate XlaDynamicUpdateSlice",
     sameShape},
    {"AddN Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorMod Greater "
     "GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod MulNoNan "
     "NotEqual Pow RealDiv RightShift SelectV2 SquaredDifference TruncateDiv TruncateMod Xdivy "
     "Xlogy",
     broadcast},
    {"Add AddV2", arithmetic<std::plus<>>},
    {"Sub", arithmetic<std::minus<>>},
    {"Mul", arithmetic<std::multiplies<>>},
    {"FloorDiv", arithmetic<std::divides<>>},
    {"Select", [](const ShapeQuery &op) { return shaped(op.shape(1)); }},
    {"Conv2D", convolution<2>},
    {"Conv3D", convolution<3>},
    {"DepthwiseConv2dNative", depthwiseConvolution},
    {"Conv2DBackpropInput", transposedConvolution<2>},
    {"Conv3DBackpropInputV2", transposedConvolution<3>},
    {"AvgPool MaxPool MaxPoolV2", pool<2>},
    {"AvgPool3D MaxPool3D", pool<3>},
    {"MatMul", matMul},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", batchMatMul},
    {"Einsum", einsum},
    {"All Any EuclideanNorm Max Mean Min Prod Sum", reduction},
    {"ArgMax ArgMin", [](const ShapeQuery &op) { return reduced(op, false); }},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor", resize},
    {"TopKV2", topK},
    {"SegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
     segments},
    {"RFFT RFFT2D", realFourier},
    {"DecodeWav", decodeWav},
    {"AudioSpectrogram", spectrogram},
    {"Mfcc", mfcc},
};

} // namespace

ArrayRef<ShapeRule> layerShapeRules() {
  return rules;
}

} // namespace quantlens::tensorflow
