#include "core/analysis/KernelRules.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/fixes/Edits.h"
#include "core/quant/Bias.h"
#include "core/quant/Ranges.h"

// The repairs of one tensor's parameters, and of weights and biases.
namespace quantlens::passes::fixes {
using namespace mlir;
using namespace analysis;
using quant::Params;

namespace {

bool isSoundFor(const Params &params, const TensorView &tensor) {
  return quant::faultIn(params, ir::shapeOf(tensor.value.getType())).empty();
}

Edit relabel(const TensorView &tensor, Params params) {
  if (!isSoundFor(params, tensor))
    return {};
  return [value = tensor.value, params = std::move(params)] { relabelAs(value, params); };
}

Edit reencodeForAllReaders(const TensorView &tensor, bool isSymmetric) {
  if (!ir::denseBytesOf(tensor.value))
    return {};
  return [tensor, isSymmetric] {
    const quant::Storage storage = quant::Storage::of(tensor.params->storage.bits,
                                                      tensor.params->storage.isSigned, isSymmetric);
    for (OpOperand *use : llvm::to_vector(llvm::make_pointer_range(tensor.value.getUses()))) {
      const OpView reader(use->getOwner());
      const bool isWeights = reader.isProduct() && reader.weights().value == use->get();
      decodeConstant(*use, *tensor.params);
      if (isWeights)
        encodeWeightsFor(reader.op, reader.input().type);
      else
        reencodeConstant(*use, quant::paramsForConstant(realValuesOf(use->get())->tensor(), storage,
                                                        std::nullopt));
    }
  };
}

std::optional<int32_t> channelAxisOf(const TensorView &tensor) {
  for (Operation *user : tensor.value.getUsers())
    if (const OpView op(user); op.isProduct() && op.weights().value == tensor.value)
      return op.facts->weightAxis;
  return std::nullopt;
}

bool isReadWithOneScale(const TensorView &tensor) {
  return llvm::any_of(operatorsAt(tensor.value), [&](Operation *neighbour) {
    const OpView op(neighbour);
    return !op.isCast() && op.readsScales() &&
           llvm::any_of(op.dataPorts(), [&](auto *port) { return port->value == tensor.value; });
  });
}

Edit planAxis(const TensorView &tensor) {
  const bool isUnloadable = !axisFaultOf(tensor).empty();
  if (!isUnloadable && !tensor.isPerAxis())
    return {};
  if (tensor.is(ElementType::Float32))
    return [value = tensor.value] { setEncoding(value, std::nullopt); };
  if (!tensor.params)
    return {};
  Params params = *tensor.params;
  const size_t count = params.scales.size();
  if (params.zeroPoints.empty() && tensor.isConstant() && params.storage.isSigned)
    params.zeroPoints = {0};
  if (!params.zeroPoints.empty() && llvm::all_equal(params.zeroPoints))
    params.zeroPoints.resize(count, params.zeroPoints.front());

  const std::vector<int64_t> shape = ir::initialShapeOf(tensor.value);
  const std::optional<int32_t> wanted = channelAxisOf(tensor);
  const bool isUniform = llvm::all_equal(params.scales) && llvm::all_equal(params.zeroPoints) &&
                         params.zeroPoints.size() == count;
  const Params single{
      params.storage, {params.scales.front()}, {isUniform ? params.zeroPoints[0] : 0}};
  if (count > 1 && wanted && *wanted < std::ssize(shape) && std::cmp_equal(shape[*wanted], count)) {
    if (!isUnloadable && params.axis == wanted)
      return {};
    params.axis = wanted;
    return relabel(tensor, params);
  }
  if (!isUnloadable) {
    if (!isReadWithOneScale(tensor))
      return {};
    return isUniform ? relabel(tensor, single)
                     : reencodeForAllReaders(tensor, tensor.is(ElementType::Int16));
  }
  if (count > 1 && isSoundFor(params, tensor))
    return relabel(tensor, params);
  if (count > 1 && llvm::count(shape, count) == 1) {
    params.axis = llvm::find(shape, count) - shape.begin();
    return relabel(tensor, params);
  }
  return isUniform ? relabel(tensor, single) : Edit();
}

/// What an op beside the activation says that its parameters are.
std::optional<Params> impliedBy(const OpView &op, const TensorView &tensor) {
  const SmallVector<const TensorView *> ports = op.dataPorts();
  if (llvm::none_of(ports, [&](auto *port) { return port->value == tensor.value; }))
    return std::nullopt;
  if (op.facts->sameScale && !(op.is("CONCATENATION") && tensor.is(ElementType::UInt8)))
    for (const TensorView *port : ports)
      if (port->isPerTensor() && port->type == tensor.type)
        return port->params;
  if (op.result().value == tensor.value)
    return fixedOutputOf(op);
  if (op.input().value != tensor.value || !tensor.params || tensor.params->axis ||
      !op.bias().isSound || !op.weights().isSound)
    return std::nullopt;
  Params params = *tensor.params;
  params.scales = {op.bias().scale() / op.weights().scale()};
  return params;
}

std::optional<double> scaleImpliedByBias(const TensorView &weights, size_t channel) {
  for (Operation *user : weights.value.getUsers()) {
    const OpView op(user);
    if (op.weights().value != weights.value || !op.input().isPerTensor() || !op.bias().params ||
        op.bias().params->scales.size() != weights.params->scales.size())
      continue;
    if (const double scale = op.bias().params->scales[channel] / op.input().scale();
        scale > 0 && std::isnormal(static_cast<float>(scale)))
      return scale;
  }
  return std::nullopt;
}

Edit planWeightScales(const TensorView &tensor) {
  // It is normal, as is its product with any input's scale, and still rounds everything to 0.
  constexpr double negligibleScale = 1e-20;
  const std::vector<bool> isEmpty = emptyChannelsOf(tensor);
  Params params = *tensor.params;
  for (auto [channel, scale] : llvm::enumerate(params.scales)) {
    if (scale > 0 && std::isnormal(static_cast<float>(scale)))
      continue;
    if (const std::optional<double> implied = scaleImpliedByBias(tensor, channel))
      scale = *implied;
    else if ((scale > 0 && std::isfinite(scale)) || (scale == 0 && isEmpty[channel]))
      scale = negligibleScale;
    else
      return {};
  }
  const Edit edit = params == *tensor.params ? Edit() : relabel(tensor, params);
  if (!edit)
    return {};
  return [edit, readers = operatorsAt(tensor.value)] {
    edit();
    for (Operation *user : readers)
      if (const Edit follow = std::get<Repair::ForOp>(reencodeBias.plan)(OpView(user)))
        follow();
  };
}

Edit planScale(const TensorView &tensor) {
  if (!axisFaultOf(tensor).empty() || (!tensor.params && !tensor.isNarrowInteger()))
    return {};
  if (tensor.params && tensor.isConstant() && bitWidthOf(tensor.type) <= 16)
    if (Edit edit = planWeightScales(tensor))
      return edit;
  if (!tensor.isNarrowInteger() || (tensor.params && !firstInvalidScale(tensor)))
    return {};
  for (Operation *op : operatorsAt(tensor.value))
    if (const std::optional<Params> params = impliedBy(OpView(op), tensor))
      return relabel(tensor, *params);
  return {};
}

Edit planZeroPoint(const TensorView &tensor) {
  if ((!firstStrayZeroPoint(tensor) && !opThatNeedsZero(tensor)) || firstInvalidScale(tensor) ||
      !axisFaultOf(tensor).empty() || bitWidthOf(tensor.type) > 16)
    return {};
  if (tensor.isConstant())
    return reencodeForAllReaders(tensor, tensor.is(ElementType::Int16));
  if (tensor.params->axis || !tensor.isNarrowInteger())
    return {};
  return [tensor] {
    const quant::Storage &storage = tensor.params->storage;
    retypeGroup(tensor.value, quant::paramsForCalibratedRange(tensor.params->range(), storage.bits,
                                                              storage.isSigned));
  };
}

bool canRefitBias(const OpView &op) {
  return op.bias() && ir::denseBytesOf(op.bias().value) && op.input().isPerTensor() &&
         op.weights().isSound && !hasWeightsOnWrongAxis(op) && axisFaultOf(op.bias()).empty() &&
         typeFaultOf(op).empty();
}

/// A channel without a scale of its own is taken to mean what the kernel makes of it.
Edit refitting(const OpView &op) {
  Params params = *quant::paramsForBias(*op.input().params, *op.weights().params,
                                        std::max<int32_t>(std::ssize(op.bias().shape()) - 1, 0));
  params.storage = quant::Storage::of(bitWidthOf(op.bias().type), /*isSigned=*/true);
  if (const std::optional<Params> &own = op.bias().params) {
    const Params product = std::exchange(params, *own);
    for (auto [channel, scale] : llvm::enumerate(params.scales))
      if (!std::isfinite(scale) || scale <= 0)
        scale = product.scales[channel % product.scales.size()];
    if (!own->axis && firstInvalidScale(op.bias()))
      params = product;
  }
  if (params.axis && (*params.axis >= std::ssize(op.bias().shape()) ||
                      op.bias().shape()[*params.axis] != std::ssize(params.scales)))
    return {};
  return [operation = op.op, port = op.facts->bias.operand, params] {
    decodeConstant(operation->getOpOperand(port), params);
    refitBias(operation);
  };
}

Edit planBias(const OpView &op) {
  return canRefitBias(op) && (biasDriftOf(op) || firstNonZeroPoint(op.bias())) ? refitting(op)
                                                                               : Edit();
}

Edit planWidening(const OpView &op) {
  const std::optional<WeightSums> sums =
      canRefitBias(op) ? weightSumsOf(op.weights(), op.facts->weightAxis) : std::nullopt;
  const std::optional<BiasOverflow> overflow = sums ? biasOverflowOf(op, *sums) : std::nullopt;
  return overflow && std::abs(overflow->stored) > quant::largestStoredBias * 1.001 ? refitting(op)
                                                                                   : Edit();
}

Edit planWeights(const OpView &op) {
  if (!op.weights().isConstant() || !op.weights().params || !isConvertible(op.weights()) ||
      !typeFaultOf(op).empty() || (op.bias() && !isConvertible(op.bias())) ||
      !(op.input().is(ElementType::Float32) || op.input().isPerTensor()))
    return {};
  if (!hasWeightsOnWrongAxis(op) && !needsSymmetricWeights(op)) {
    const std::optional<WeightSums> sums = weightSumsOf(op.weights(), op.facts->weightAxis);
    if (!sums || !sums->holdsMinus128)
      return {};
  }
  return [operation = op.op, type = op.input().type] { encodeWeightsFor(operation, type); };
}

} // namespace

const Repair correctAxis{"tfl-correct-quant-axis", "Put the scales on the axis that fits",
                         planAxis};
const Repair recoverScale{"tfl-recover-scale", "Take the scale that its neighbours imply",
                          planScale, /*changesResults=*/true};
const Repair correctZeroPoint{"tfl-correct-zero-point", "Requantize with a legal zero point",
                              planZeroPoint, /*changesResults=*/true};
const Repair reencodeBias{"tfl-reencode-bias", "Encode the bias at the kernel's scale", planBias,
                          /*changesResults=*/true};
const Repair widenWeightScales{"tfl-widen-weight-scales",
                               "Widen the weight scales until the bias fits", planWidening,
                               /*changesResults=*/true};
const Repair reencodeWeights{"tfl-reencode-weights", "Quantize the weights again, symmetrically",
                             planWeights, /*changesResults=*/true};

} // namespace quantlens::passes::fixes
