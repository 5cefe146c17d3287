#include "core/exec/kernels/IntegerLayer.h"

#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"

namespace quantlens::exec {
namespace {

using enum ElementType;

bool isPerAxis(const TensorInfo &info) {
  return info.params && info.params->scales.size() > 1;
}

std::vector<float> scalesOf(const TensorInfo &weights, int64_t channels) {
  if (!isPerAxis(weights))
    return std::vector(channels, affineOf(weights).scale);
  const std::vector<double> &scales = weights.params->scales;
  if (std::ssize(scales) != channels)
    fail("its weights '{0}' have {1} for {2}", printable(weights.name),
         formatCount(scales.size(), "scale"), formatCount(channels, "output channel"));
  return {scales.begin(), scales.end()};
}

/// The weights less their channels' zero points, as int16.
Tensor centred(const Tensor &weights, const TensorInfo &info, size_t axis) {
  const AxisSplit split(weights.shape(), axis);
  const std::vector<int64_t> &zeroPoints = info.params->zeroPoints;
  if (std::ssize(zeroPoints) != split.size)
    fail("its weights '{0}' have {1} for {2}", printable(info.name),
         formatCount(zeroPoints.size(), "zero point"), formatCount(split.size, "output channel"));
  Tensor result = Tensor::allocate(Int16, weights.shape());
  const Bounds bounds = boundsOf(Int16);
  visitStored(weights.type(), [&]<typename T>(T) {
    for (const auto [index, weight] : llvm::enumerate(weights.values<T>()))
      result.writable<int16_t>()[index] =
          static_cast<int16_t>(bounds.clamp(weight - zeroPoints[index / split.inner % split.size]));
  });
  return result;
}

/// Zeros for a bias that is left out.
Tensor biasAs(Call &call, ElementType type, const Tensor &bias, int64_t channels) {
  if (bias)
    requireCount(bias, channels, "its bias");
  if (bias && bias.type() == type)
    return bias;
  Tensor converted = call.scratch(type, {channels});
  if (bias)
    convertElements(bias.type(), bias.data(), type, converted.writable(), channels);
  else
    converted.fillWithZeros();
  return converted;
}

} // namespace

IntegerLayer::IntegerLayer(Call &call, Kind kind, const Tensor &weights, int64_t groups)
    : kind_(kind), inputType_(call.inputInfo(inputOperand()).type),
      channels_(weights.dim(kind == Kind::Depthwise     ? 3
                            : kind == Kind::BatchMatMul ? 1
                                                        : 0)),
      weightScales_(scalesOf(call.inputInfo(1), channels_)) {
  if (weights.count() == 0)
    fail("its weights of shape {0} are empty", formatShape(call.input(1).shape()));
  if (inputType_ == Float32)
    isAsymmetric_ = quantizesAsymmetrically(call, groups);
  else
    findMultipliers(call);

  const Integers values = readWeights(call, weights);
  const bool isLasting = call.isConstant(1);
  if (kind == Kind::Depthwise) {
    // A hybrid op's zero point varies, and may be as far out as this.
    const Integers input = inputType_ == Float32 ? Integers{Tensor::allocate(Int8, {0}), INT8_MIN}
                                                 : Integers{call.input(), inputZeroPoint_};
    filters_.push_back(makeDepthwiseFilter(call, values, input));
  } else if (kind == Kind::Transposed) {
    filters_.push_back(makeTransposedFilter(call, values, isLasting));
  } else if (kind == Kind::BatchMatMul) {
    for (int64_t matrix = 0; matrix < weights.dim(0); ++matrix)
      filters_.push_back(makeDenseFilter(
          {partOf(values.values, matrix, {channels_, 1, 1, weights.dim(3)}), values.zeroPoint}, 1,
          isLasting));
  } else {
    filters_.push_back(makeDenseFilter(values, groups, isLasting));
  }
}

std::shared_ptr<const IntegerLayer>
IntegerLayer::of(Call &call, Kind kind, llvm::function_ref<Tensor()> weights, int64_t groups) {
  const auto make = [&] { return std::make_shared<IntegerLayer>(call, kind, weights(), groups); };
  return call.isConstant(1) ? call.prepared(make) : make();
}

Integers IntegerLayer::readWeights(Call &call, const Tensor &weights) const {
  const TensorInfo &info = call.inputInfo(1);
  const bool isSigned = inputType_ != UInt8;
  // These kernels never look at the type of the weights, and take it to be like the input's.
  const bool takesBytes = inputType_ == Float32 || kind_ == Kind::FullyConnected ||
                          kind_ == Kind::Transposed || (kind_ == Kind::Convolution && !isSigned);
  const Tensor values =
      takesBytes ? Tensor(isSigned ? Int8 : UInt8, weights.shape(), weights.bytes()) : weights;

  const bool isSymmetricKernel = kind_ == Kind::Depthwise || kind_ == Kind::Transposed ||
                                 (kind_ == Kind::FullyConnected && isPerAxis(info));
  if (inputType_ == Float32 || call.outputInfo().type == Int32 ||
      (isSigned && values.type() == Int8 && isSymmetricKernel))
    return {values};
  if (!info.params || llvm::all_equal(info.params->zeroPoints))
    return {values, affineOf(info).zeroPoint};
  return {centred(values, info, kind_ == Kind::Depthwise ? 3 : kind_ == Kind::BatchMatMul ? 1 : 0)};
}

void IntegerLayer::findMultipliers(const Call &call) {
  const TensorInfo &weights = call.inputInfo(1);
  const TensorInfo &result = call.outputInfo();
  if (result.type == Int32) {
    // The plain products of the stored values.
    mantissas_.assign(channels_, unitMultiplier.mantissa);
    exponents_.assign(channels_, unitMultiplier.exponent);
    return;
  }

  const Affine input = affineOf(call.inputInfo(inputOperand()));
  const Affine output = affineOf(result);
  inputZeroPoint_ = input.zeroPoint;
  outputZeroPoint_ = output.zeroPoint;
  bounds_ = storedBounds(activationOf(call.options()), result);
  isWide_ = needsWideSums(call);

  // Kernels that have one multiplier for all channels round the product of the scales to float32.
  const bool roundsProduct = inputType_ == UInt8 || kind_ == Kind::BatchMatMul ||
                             (kind_ == Kind::FullyConnected && !isPerAxis(weights));
  // This one reads no scale at all from weights that have several.
  const bool missesScales =
      kind_ == Kind::BatchMatMul && isPerAxis(weights) && weights.type == inputType_;
  Multiplier multiplier;
  for (const auto [channel, scale] : llvm::enumerate(weightScales_)) {
    const double product = roundsProduct ? input.scale * scale : double{input.scale} * scale;
    if (!missesScales && (channel == 0 || isPerAxis(weights)))
      multiplier = toRuntimeFixedPoint(product / output.scale);
    mantissas_.push_back(multiplier.mantissa);
    exponents_.push_back(multiplier.exponent);
  }
}

bool IntegerLayer::needsWideSums(const Call &call) const {
  if (inputType_ != Int16)
    return false;
  if (const Tensor &bias = biasOf(call))
    return bias.type() == Int64;
  return call.options().text("quantized_bias_type") != "INT32";
}

bool IntegerLayer::quantizesAsymmetrically(const Call &call, int64_t groups) const {
  switch (kind_) {
  case Kind::Convolution: return groups > 1 || !llvm::all_equal(weightScales_);
  case Kind::Depthwise:
  case Kind::Transposed: return true;
  default: return call.options().flag("asymmetric_quantize_inputs");
  }
}

void IntegerLayer::apply(Call &call, const Tensor &images, const Windows &windows, Tensor &output,
                         int64_t matrix) const {
  if (inputType_ == Float32)
    applyToFloats(call, *filters_[matrix], images, windows, output);
  else
    applyToIntegers(call, *filters_[matrix], images, windows, output);
}

void IntegerLayer::applyToIntegers(Call &call, const IntegerFilter &filter, const Tensor &images,
                                   const Windows &windows, Tensor &output) const {
  const Tensor bias = biasAs(call, sumType(isWide_), biasOf(call), channels_);
  const simd::ChannelRequantization how{channels_,         bias.data(),      mantissas_.data(),
                                        exponents_.data(), outputZeroPoint_, bounds_,
                                        output.type()};
  filter.apply(call, {images, inputZeroPoint_}, windows, isWide_, [&](const simd::SumBlock &block) {
    simd::requantizeSums(block, how, output.writable<uint8_t>());
  });
}

void IntegerLayer::applyToFloats(Call &call, const IntegerFilter &filter, const Tensor &images,
                                 const Windows &windows, Tensor &output) const {
  const bool isByRow = kind_ == Kind::FullyConnected || kind_ == Kind::BatchMatMul;
  const Tensor bias = biasAs(call, Float32, biasOf(call), channels_);
  Tensor stored = call.scratch(Int8, joined({{1}, images.shape().drop_front()}));
  std::vector<Affine> parts(isByRow ? images.dim(2) : 1);
  const int64_t size = stored.count() / std::ssize(parts);

  for (int64_t image = 0; image < images.dim(0); ++image) {
    for (const auto [index, part] : llvm::enumerate(parts))
      part =
          quantizeByOwnRange(images.values().subspan(image * stored.count() + index * size, size),
                             isAsymmetric_, stored.writable<int8_t>() + index * size);
    // A filter pads with the zero point, so it has to know that of an image.
    const int32_t zeroPoint = isByRow ? 0 : std::exchange(parts.front().zeroPoint, 0);
    const simd::ChannelDequantization how{channels_, bias.data(), weightScales_.data(), parts,
                                          activationOf(call.options())};
    float *results = output.writable() + image * (output.count() / images.dim(0));
    filter.apply(call, {stored, zeroPoint}, windows, /*isWide=*/false,
                 [&](const simd::SumBlock &block) { simd::dequantizeSums(block, how, results); });
  }
  // No other layer applies this one.
  if (kind_ == Kind::FullyConnected && call.options().text("fused_activation_function") == "TANH")
    simd::map(simd::Unary::Tanh, output.data(), output.writable(), output.count());
}

Tensor partOf(const Tensor &whole, int64_t index, ShapeRef shape) {
  const size_t size = elementCount(shape) * whole.width();
  return {whole.type(), shape, whole.bytes().slice(index * size, size)};
}

Affine quantizeByOwnRange(std::span<const float> values, bool isAsymmetric, int8_t *stored) {
  const simd::Extent extent = simd::extentOf(values);
  const double low = std::min(extent.min, 0.0F);
  const double high = std::max(extent.max, 0.0F);
  if (extent.hasNaN || low == high || std::isinf(high - low)) {
    std::fill_n(stored, values.size(), 0);
    return {low == high && !extent.hasNaN ? 1.0F : NAN};
  }
  if (!isAsymmetric) {
    const auto reach = static_cast<float>(std::max(-low, high));
    simd::quantizeBytes(values, INT8_MAX / reach, 0, stored);
    return {reach / INT8_MAX};
  }
  const double scale = (high - low) / UINT8_MAX;
  const Affine affine{static_cast<float>(scale),
                      boundsOf(Int8).clampReal(std::round(INT8_MIN - low / scale))};
  simd::quantizeBytes(values, 1 / affine.scale, affine.zeroPoint, stored);
  return affine;
}

} // namespace quantlens::exec
