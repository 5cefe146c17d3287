#include "core/analysis/KernelRules.h"

#include "core/exec/FixedFunctions.h"
#include "core/ir/Constants.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/quant/Multiplier.h"
#include "core/quant/Ranges.h"
#include "core/quant/Runs.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Parallel.h"
#include "core/support/Text.h"

#include <numeric>

namespace quantlens::analysis {
using namespace mlir;
using enum ElementType;
using Scales = ir::RuntimeFacts::Scales;

namespace {

template <typename T, typename Predicate>
std::optional<size_t> firstWhere(const std::vector<T> &values, Predicate predicate) {
  const auto found = llvm::find_if(values, predicate);
  return found == values.end() ? std::nullopt : std::optional<size_t>(found - values.begin());
}

std::string productTypeFault(const OpView &op) {
  const TensorView &input = op.input();
  const TensorView &weights = op.weights();
  const TensorView &bias = op.bias();
  if (!input || !weights || !op.result() || (!input.is(Float32) && !input.isNarrowInteger()))
    return {};
  auto with = [&](const char *role, const TensorView &port) {
    return formatted("{0} input with {1} {2}", nameOf(input.type), nameOf(port.type), role);
  };
  const bool widens = (op.is("FULLY_CONNECTED") && input.is(UInt8) && op.result().is(Int16)) ||
                      (op.is("BATCH_MATMUL") && input.is(Int8) && op.result().is(Int32));
  if (op.result().type != input.type && !widens)
    return with("output", op.result());
  if (!kernelTakesWeights(op))
    return input.is(UInt8) && weights.is(UInt8) ? "uint8 input with per-axis weights"
                                                : with("weights", weights);
  const bool takesInt32 = !input.is(Int16) || !op.is("DEPTHWISE_CONV_2D");
  const bool biasFits = input.is(Float32)
                            ? bias.is(Float32)
                            : (bias.is(Int32) && takesInt32) || (bias.is(Int64) && input.is(Int16));
  return !bias || biasFits ? "" : with("bias", bias);
}

std::string castTypeFault(const OpView &op) {
  const TensorView &from = op.operand(0);
  const TensorView &to = op.result();
  // Export folds the pair that a pass put on a constant.
  const Value source = originOf(from.value);
  if (ir::constantAttrOf(source) && (source != from.value || op.op->hasAttr(ir::attr::isVolatile)))
    return {};
  const bool isKnown = bitWidthOf(from.type) >= 8 && bitWidthOf(to.type) >= 8;
  bool fits = from.isNarrowInteger() || from.is(Float16);
  if (op.is("QUANTIZE"))
    fits = from.is(Float32) ? to.isNarrowInteger() : hasRequantizeKernel(from.type, to.type);
  return fits || !isKnown
             ? ""
             : formatted("{0} input with {1} output", nameOf(from.type), nameOf(to.type));
}

std::optional<std::vector<double>> storedBiasOf(const OpView &op) {
  const TensorView &bias = op.bias();
  const std::optional<Bytes> data =
      bias.is(Int32) || bias.is(Int64) ? ir::denseBytesOf(bias.value) : std::nullopt;
  if (!data)
    return std::nullopt;
  std::vector<double> values(data->size() / byteWidthOf(bias.type));
  convertElements(bias.type, data->data(), Float64, values.data(), values.size());
  return values;
}

template <typename T>
void sumChannels(std::span<const T> values, size_t first, const quant::Runs &runs,
                 const TensorView &weights, WeightSums &result) {
  using Wide = std::conditional_t<std::is_integral_v<T>, int32_t, float>;
  using Total = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  runs.forEach(first, first + values.size(), [&](size_t channel, size_t start, size_t count) {
    const auto zeroPoint = static_cast<Wide>(weights.zeroPoint(channel));
    Total sum = 0;
    Wide peak = 0;
    for (const T value : values.subspan(start - first, count)) {
      sum += std::abs(value - zeroPoint);
      peak = std::max(peak, std::abs(value - zeroPoint));
    }
    result.sums[channel] += static_cast<double>(sum);
    result.peaks[channel] = std::max<double>(result.peaks[channel], peak);
  });
}

/// Adds the elements [begin, end) of `data`.
void sumPiece(const Bytes &data, size_t begin, size_t end, const quant::Runs &runs,
              const TensorView &weights, WeightSums &result) {
  const size_t bits = weights.params->storage.bits;
  const Bytes piece = data.slice(begin * bits / 8, llvm::divideCeil((end - begin) * bits, 8));
  result.sums.resize(runs.channels);
  result.peaks.resize(runs.channels);
  if (weights.is(Int8)) {
    sumChannels(piece.as<int8_t>(), begin, runs, weights, result);
    result.holdsMinus128 |= std::memchr(piece.data(), 0x80, piece.size()) != nullptr;
  } else if (weights.is(UInt8)) {
    sumChannels(piece.as<uint8_t>(), begin, runs, weights, result);
  } else {
    const auto count = static_cast<int64_t>(end - begin);
    const Bytes stored =
        quant::dequantizeValues(piece, {&count, 1}, {weights.params->storage, {1}, {0}});
    sumChannels(stored.as<float>(), begin, runs, weights, result);
  }
}

bool isBinaryOnScales(const OpView &op) {
  return op.operand(0).isPerTensor() && op.operand(1).isPerTensor() && op.result().isPerTensor() &&
         op.operand(0).type == op.result().type && op.operand(1).type == op.result().type;
}

} // namespace

std::string axisFaultOf(const TensorView &tensor) {
  const auto fields =
      tensor ? ir::extraOf<DictionaryAttr>(tensor.value, ir::extra::quantization) : nullptr;
  if (!fields || fields.contains("details"))
    return {};
  // The loader tests any tensor that has a scale, even a float one, and nothing of a scalar.
  auto sizeOf = [&](StringRef name) -> size_t {
    const auto list = fields.getAs<DenseArrayAttr>(name);
    return list ? list.size() : 0;
  };
  const size_t count = tensor.params ? tensor.params->scales.size() : sizeOf("scale");
  const size_t zeroPoints = tensor.params ? tensor.params->zeroPoints.size() : sizeOf("zero_point");
  if (count == 0)
    return {};
  if (count != zeroPoints)
    return formatCount(count, "scale") + " but " + formatCount(zeroPoints, "zero point");
  const std::vector<int64_t> shape = ir::initialShapeOf(tensor.value);
  int64_t axis = tensor.params ? tensor.params->axis.value_or(0) : 0;
  if (const auto stored = fields.getAs<IntegerAttr>("quantized_dimension"))
    axis = stored.getValue().getSExtValue();
  if (axis < 0 || (!shape.empty() && axis >= std::ssize(shape)))
    return formatted("its scales along axis {0}, but {1}", axis,
                     formatCount(shape.size(), "dimension"));
  if (count > 1 && !shape.empty() && std::cmp_not_equal(shape[axis], count))
    return formatted("{0} scales for the {1} channels of axis {2}", count, shape[axis], axis);
  return {};
}

std::optional<size_t> firstInvalidScale(const TensorView &tensor) {
  if (!tensor.params)
    return std::nullopt;
  return firstWhere(tensor.params->scales,
                    [](double scale) { return !std::isfinite(scale) || scale <= 0; });
}

std::optional<size_t> firstStrayZeroPoint(const TensorView &tensor) {
  if (!tensor.params)
    return std::nullopt;
  return firstWhere(tensor.params->zeroPoints, [&](int64_t zeroPoint) {
    return zeroPoint < tensor.params->storage.min || zeroPoint > tensor.params->storage.max;
  });
}

std::optional<size_t> firstNonZeroPoint(const TensorView &tensor) {
  if (!tensor.params)
    return std::nullopt;
  return firstWhere(tensor.params->zeroPoints, [](int64_t zeroPoint) { return zeroPoint != 0; });
}

Operation *opThatNeedsZero(const TensorView &tensor) {
  if (!tensor.is(Int16) || !firstNonZeroPoint(tensor))
    return nullptr;
  for (Operation *neighbour : operatorsAt(tensor.value)) {
    const OpView op(neighbour);
    // Only on their way to or from another width do 16 bits keep a zero point.
    const bool isAllInt16 = op.operand(0).is(Int16) && op.result().is(Int16);
    if (op.is("QUANTIZE") || op.is("SOFTMAX")
            ? isAllInt16
            : !op.facts->hasEffects && (op.readsScales() || op.is("CONCATENATION")))
      return neighbour;
  }
  return nullptr;
}

bool needsSymmetricWeights(const OpView &op) {
  const TensorView &weights = op.weights();
  if (!isSignedInteger(weights.type) || !firstNonZeroPoint(weights))
    return false;
  if (op.is("BATCH_MATMUL"))
    return op.input().is(Float32);
  return !op.is("FULLY_CONNECTED") || weights.params->axis || op.input().is(Float32);
}

bool hasWeightsOnWrongAxis(const OpView &op) {
  return op.isProduct() && op.weights().isPerAxis() &&
         op.weights().params->axis != op.facts->weightAxis;
}

std::string typeFaultOf(const OpView &op, bool isForMicro) {
  if (op.isCast()) {
    const bool widensOnMicro = isForMicro && op.is("QUANTIZE") && op.operand(0).is(Int8) &&
                               (op.result().is(Int16) || op.result().is(Int32));
    return op.operand(0) && op.result() && !widensOnMicro ? castTypeFault(op) : "";
  }
  if (op.input() && !(op.runtime->lacks & ir::typeSetOf(op.input().type)))
    return productTypeFault(op);
  const SmallVector<const TensorView *> ports = op.dataPorts();
  if (ports.empty())
    return {};
  const ElementType first = ports.front()->type;
  for (const TensorView *port : ports)
    if (port->type != first && !(op.is("SOFTMAX") && port->is(Int16) && first != Float32))
      return formatted("{0} input with {1} {2}", nameOf(first), nameOf(port->type),
                       op.isResult(*port) ? "output" : "input");
  if (!isForMicro && op.is("SUM") && first == Int16 && ports.front()->isSound &&
      ports.back()->isSound && !haveEqualParams(*ports.front(), *ports.back()))
    return "int16 input and output of different scales";
  // A later version may stand for a kernel that is newer than ours.
  if (!isForMicro && (op.runtime->lacks & ir::typeSetOf(first)) && ports.front()->params &&
      ir::versionOf(op.op) <= std::max(op.facts->versions.newest, 1))
    return formatted("{0} values", nameOf(first));
  return {};
}

bool kernelTakesWeights(const OpView &op) {
  const TensorView &input = op.input();
  const TensorView &weights = op.weights();
  if (op.is("BATCH_MATMUL"))
    return weights.type == input.type || (input.is(Float32) && weights.is(Int8));
  if (input.is(UInt8))
    return weights.is(UInt8) && !(weights.params && weights.params->axis);
  return input.is(Float32) || (isSignedInteger(weights.type) && bitWidthOf(weights.type) <= 8);
}

bool computesInUInt8(const OpView &op) {
  const SmallVector<const TensorView *> ports = op.dataPorts();
  const TensorView &data = ports.empty() ? op.operand(0) : *ports.front();
  return !op.isCast() && !op.facts->hasEffects && data.is(UInt8) && data.params;
}

bool hasRequantizeKernel(ElementType from, ElementType to) {
  if (from == Int16)
    return to == Int8 || to == Int16 || to == Int32;
  if (from == Int32)
    return to == Int8 || to == Int16;
  return (from == Int8 || from == UInt8) && (to == Int8 || to == UInt8);
}

bool haveEqualParams(const TensorView &a, const TensorView &b) {
  return a.type == b.type && a.isSound && b.isSound && a.params->scales == b.params->scales &&
         a.params->zeroPoints == b.params->zeroPoints;
}

std::optional<ScaleClash> scaleClashOf(const OpView &op) {
  if (!op.facts->sameScale || (op.is("CONCATENATION") && op.result().is(UInt8)))
    return std::nullopt;
  const SmallVector<const TensorView *> ports = op.dataPorts();
  const auto *results = llvm::find_if(ports, [&](auto *port) { return op.isResult(*port); });
  std::optional<ScaleClash> worst;
  for (const TensorView *from : ArrayRef(ports.begin(), results)) {
    for (const TensorView *to : ArrayRef(results, ports.end())) {
      if (!from->isPerTensor() || !to->isPerTensor() || from->type != to->type ||
          haveEqualParams(*from, *to))
        continue;
      const quant::Storage storage = quant::Storage::of(bitWidthOf(to->type), !to->is(UInt8));
      auto drift = [&](int64_t stored) {
        return std::abs(from->scale() / to->scale() *
                            static_cast<double>(stored - from->zeroPoint()) -
                        static_cast<double>(stored - to->zeroPoint()));
      };
      ScaleClash clash{from, to, std::max(drift(storage.min), drift(storage.max)),
                       op.runtime->scales == Scales::Compared &&
                           !(op.is("CONCATENATION") && to->is(Int16))};
      // PADV2 notices, but then reports success and leaves its result unwritten.
      if (op.is("PADV2") && from == &op.operand(2))
        clash.steps = std::max(clash.steps, static_cast<double>(storage.max - storage.min));
      if (!worst ||
          std::tie(clash.isRefused, clash.steps) > std::tie(worst->isRefused, worst->steps))
        worst = clash;
    }
  }
  return worst;
}

std::optional<quant::Params> fixedOutputOf(const OpView &op) {
  const TensorView &result = op.result();
  ir::OpFacts::FixedOutput fixed = result.is(Int16) ? op.facts->fixedInt16 : op.facts->fixedInt8;
  if (op.is("SOFTMAX") && result.is(Int16) && !op.operand(0).is(Int16))
    fixed = {1.0 / 65536, -32768};
  if (!fixed || !result.isNarrowInteger())
    return std::nullopt;
  return quant::withSignedness(
      {quant::Storage::of(bitWidthOf(result.type), true), {fixed.scale}, {fixed.zeroPoint}},
      !result.is(UInt8));
}

std::optional<FixedRangeFault> fixedRangeFaultOf(const OpView &op) {
  const TensorView &result = op.result();
  const std::optional<quant::Params> fixed =
      result.isPerTensor() ? fixedOutputOf(op) : std::nullopt;
  if (!fixed)
    return std::nullopt;
  const double drift = std::abs(result.scale() / fixed->scales.front() - 1);
  const bool zeroFits = result.zeroPoint() == fixed->zeroPoints.front();
  if (drift == 0 && zeroFits)
    return std::nullopt;

  bool isRefused = true;
  if (op.is("SOFTMAX"))
    isRefused =
        op.operand(0).type == result.type && !result.is(UInt8) && (drift > 1e-3 || !zeroFits);
  else if (op.is("TANH"))
    isRefused = result.is(Int16) && (exec::powerOfTwoIn(result.scale()) != -15 || !zeroFits);
  else if (op.is("LOGISTIC"))
    isRefused = drift != 0 || result.is(Int16);
  const bool isClose = drift <= 1e-3 && zeroFits;
  const bool failsOnMicro = !isClose || (op.is("SOFTMAX") && result.is(Int8));
  if (!isRefused && !failsOnMicro)
    return std::nullopt;
  return FixedRangeFault{isRefused};
}

std::optional<BiasDrift> biasDriftOf(const OpView &op) {
  const TensorView &bias = op.bias();
  const TensorView &weights = op.weights();
  if (!(bias.is(Int32) || bias.is(Int64)) || !op.input().isPerTensor() || !weights.isSound ||
      !op.result().isPerTensor() || hasWeightsOnWrongAxis(op) || !axisFaultOf(bias).empty())
    return std::nullopt;
  const std::vector<double> unscaled = {0};
  const std::vector<double> &scales = bias.params ? bias.params->scales : unscaled;
  const size_t channels = std::max(scales.size(), weights.params->scales.size());
  if (scales.size() > 1 && weights.params->axis && scales.size() != weights.params->scales.size())
    return std::nullopt;
  auto scaleAt = [&](size_t channel) { return scales[scales.size() > 1 ? channel : 0]; };
  auto productAt = [&](size_t channel) { return op.input().scale() * weights.scale(channel); };
  // Converters round both to float32, where the smallest products lose their digits.
  auto fits = [&](size_t channel) {
    return std::abs(scaleAt(channel) - productAt(channel)) <=
           1e-6 * productAt(channel) + std::numeric_limits<float>::denorm_min();
  };
  const bool isCompared =
      !weights.params->axis && (op.is("FULLY_CONNECTED") || op.input().is(UInt8));
  // The kernel finds 0 in place of a per-axis bias's scale.
  const double seen = scales.size() > 1 ? 0 : scales.front();
  const bool isRefused =
      isCompared && !(std::abs(seen - productAt(0)) / op.result().scale() <= 0.02);
  if (!isRefused && llvm::all_of(llvm::seq(channels), fits))
    return std::nullopt;

  const std::vector<double> stored = storedBiasOf(op).value_or(std::vector<double>());
  std::optional<BiasDrift> worst;
  for (size_t index = 0; index < std::max(channels, stored.size()); ++index) {
    const size_t channel = index % channels;
    const double scale = scaleAt(channel);
    // Without a scale, the file makes no claim that the kernel could break.
    const double steps =
        index < stored.size() && std::isfinite(scale) && scale > 0
            ? std::abs(stored[index] * (scale - productAt(channel))) / op.result().scale()
            : 0;
    if ((isRefused || !fits(channel)) && (!worst || steps > worst->steps))
      worst = {index, scale, productAt(channel), steps, isRefused};
  }
  return worst;
}

std::optional<WeightSums> weightSumsOf(const TensorView &weights, int axis) {
  const ArrayRef<int64_t> shape = weights.shape();
  if (!weights.isSound || axis < 0 || axis >= std::ssize(shape) ||
      weights.params->axis.value_or(axis) != axis)
    return std::nullopt;
  const std::optional<Bytes> data = ir::denseBytesOf(weights.value);
  if (!data || data->empty())
    return std::nullopt;
  const quant::Runs runs(shape, axis);
  // The sums are whole numbers, so their order does not matter.
  std::vector<WeightSums> parts(workerCount());
  inPieces(runs.total, [&](size_t worker, size_t begin, size_t end) {
    sumPiece(*data, begin, end, runs, weights, parts[worker]);
  });
  WeightSums result{std::vector<double>(runs.channels), std::vector<double>(runs.channels)};
  for (const WeightSums &part : parts) {
    result.holdsMinus128 |= part.holdsMinus128;
    for (const auto [channel, sum, peak] : llvm::enumerate(part.sums, part.peaks)) {
      result.sums[channel] += sum;
      result.peaks[channel] = std::max(result.peaks[channel], peak);
    }
  }
  return result;
}

std::vector<bool> emptyChannelsOf(const TensorView &constant) {
  TensorView unit = constant;
  std::ranges::fill(unit.params->scales, 1);
  unit.isSound = quant::faultIn(*unit.params, ir::shapeOf(constant.value.getType())).empty();
  const std::optional<WeightSums> sums = weightSumsOf(unit, unit.params->axis.value_or(0));
  std::vector<bool> isEmpty(unit.params->scales.size(), sums.has_value());
  for (size_t channel = 0; sums && channel < sums->peaks.size(); ++channel)
    if (sums->peaks[channel] != 0)
      isEmpty[channel % isEmpty.size()] = false;
  return isEmpty;
}

std::optional<BiasOverflow> biasOverflowOf(const OpView &op, const WeightSums &weights) {
  const std::optional<std::vector<double>> stored =
      op.bias().is(Int32) && op.input().isPerTensor() ? storedBiasOf(op) : std::nullopt;
  if (!stored || stored->size() != weights.sums.size())
    return std::nullopt;
  const quant::Storage &storage = op.input().params->storage;
  const int64_t zeroPoint = op.input().zeroPoint();
  const auto reach =
      static_cast<double>(std::max(storage.max - zeroPoint, zeroPoint - storage.min));
  std::optional<BiasOverflow> worst;
  size_t count = 0;
  for (const auto [channel, bias] : llvm::enumerate(*stored)) {
    const BiasOverflow found{channel, 0, std::abs(bias) >= INT32_MAX,
                             std::abs(bias) + weights.sums[channel] * reach, bias};
    if (!found.isClipped && found.bound <= INT32_MAX)
      continue;
    ++count;
    if (!worst || std::tie(found.isClipped, found.bound) > std::tie(worst->isClipped, worst->bound))
      worst = found;
  }
  if (worst)
    worst->channelCount = count;
  return worst;
}

double abortingScaleOf(const OpView &op) {
  if (!isBinaryOnScales(op))
    return 0;
  // With powers of two, the int16 ADD only shifts.
  const auto shifts = op.op->getAttrOfType<IntegerAttr>("pot_scale_int16");
  if (op.result().is(Int16) && (!shifts || !shifts.getValue().isZero()) &&
      llvm::all_of(op.dataPorts(),
                   [](auto *port) { return exec::powerOfTwoIn(port->scale()).has_value(); }))
    return 0;
  return quant::abortingOutputScale(op.facts->builtin, op.operand(0).scale(), op.operand(1).scale(),
                                    bitWidthOf(op.result().type));
}

std::optional<DeclinedRatio> declinedRatioOf(const OpView &op) {
  if (!op.result().isPerTensor() || bitWidthOf(op.result().type) != 8)
    return std::nullopt;
  SmallVector<double, 2> scales;
  quant::Range taken{0, 256};
  if (op.isProduct() && op.input().isPerTensor() && op.weights().isSound) {
    scales = {op.input().scale() * std::ranges::max(op.weights().params->scales)};
  } else if (op.is("MUL") && isBinaryOnScales(op)) {
    scales = {op.operand(0).scale() * op.operand(1).scale()};
    taken.min = 0x1p-16;
  } else if ((op.is("ADD") || op.is("SUB")) && isBinaryOnScales(op)) {
    scales = {op.operand(0).scale(), op.operand(1).scale()};
    taken.min = 0x1p-10;
  }
  llvm::sort(scales, std::greater());
  for (const double scale : scales)
    if (const double ratio = scale / op.result().scale(); ratio < taken.min || ratio >= taken.max)
      return DeclinedRatio{ratio, taken};
  return std::nullopt;
}

} // namespace quantlens::analysis
