#include "core/propagation/Rules.h"

#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/quant/Bias.h"
#include "core/quant/Ranges.h"
#include "core/support/Error.h"

namespace quantlens::propagation {
using namespace mlir;
using ir::OpFacts;
using ir::QuantizedType;

bool Rules::hasOperand(Operation *op, unsigned index) const {
  return index < op->getNumOperands() && store_.has(Port::operand(op, index));
}

QuantizedType Rules::typeFor(const quant::Params &params) const {
  return ir::quantizedTypeOf(options_.floatScales ? quant::withFloatScales(params) : params,
                             context_);
}

void Rules::typeConstant(Port port, const OpFacts &facts) {
  const bool takesTypeFromOp = ir::contains(facts.sameScale.operands, port.index) ||
                               (facts.bias && facts.bias.operand == port.index);
  if (takesTypeFromOp || store_.typeAt(port))
    return;
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(port.value());
  if (!constant)
    return;
  const bool isWeights = ir::contains(facts.weights, port.index);
  std::optional<int32_t> axis;
  if (isWeights && options_.isSigned && options_.perAxisWeights && facts.weightAxis >= 0)
    axis = facts.weightAxis;
  if (axis && *axis >= std::ssize(constant->shape))
    fail("{0}: its weights have no axis {1}", ir::describe(port.op), *axis);
  // Other constants meet activations in the kernel, so they take the activations' width.
  const int bits = isWeights && facts.bias ? options_.weightBits : options_.activationBits;
  const quant::Storage storage = quant::storageFor(bits, options_.isSigned, isWeights || bits > 8);
  const quant::Params params = quant::paramsForConstant(constant->tensor(), storage, axis);
  // No scale holds an infinite value.
  if (quant::faultIn(params, std::nullopt).empty())
    store_.require(port, typeFor(params), isWeights ? Rule::Weights : Rule::Constant);
}

bool Rules::hasOtherWidth(Port port) const {
  const QuantizedType type = options_.insistsOnWidth ? store_.typeAt(port) : nullptr;
  return type && type.getStorageTypeIntegralWidth() == (options_.activationBits > 8 ? 8 : 16);
}

void Rules::applyWidth(Operation *op, const OpFacts &facts) {
  auto convert = [&](Port port) {
    if (store_.has(port) && hasOtherWidth(port))
      store_.require(port,
                     typeFor(quant::paramsForCalibratedRange(
                         ir::paramsOf(store_.typeAt(port)).range(), options_.activationBits, true)),
                     Rule::Width, port);
  };
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    if (!facts.bias || index == facts.bias.input)
      convert(Port::operand(op, index));
  if (!facts.sameScale && !facts.fixedInt8)
    for (unsigned index = 0; index < op->getNumResults(); ++index)
      convert(Port::result(op, index));
}

bool Rules::applySameScale(Operation *op, const OpFacts &facts) {
  SmallVector<Port> ports;
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    if (ir::contains(facts.sameScale.operands, index) && hasOperand(op, index))
      ports.push_back(Port::operand(op, index));
  for (unsigned index = 0; index < op->getNumResults(); ++index)
    if (ir::contains(facts.sameScale.results, index) && store_.has(Port::result(op, index)))
      ports.push_back(Port::result(op, index));

  // One port's channels are not another's, so a per-axis type cannot be the shared one.
  const auto candidates = llvm::filter_to_vector(ports, [&](Port port) {
    return !isa_and_present<mlir::quant::UniformQuantizedPerAxisType>(store_.typeAt(port)) &&
           !hasOtherWidth(port);
  });
  const std::optional<Port> source = chooseSharedType(store_, candidates);
  if (!source)
    return false;
  const QuantizedType shared = store_.typeAt(*source);
  for (const Port &port : ports)
    store_.require(port, shared, Rule::SameScale, *source);
  return true;
}

void Rules::applyFixedOutput(Operation *op, const OpFacts &facts) {
  const OpFacts::FixedOutput fixed =
      options_.activationBits > 8 ? facts.fixedInt16 : facts.fixedInt8;
  if (!fixed || op->getNumResults() != 1 || !store_.has(Port::result(op, 0)))
    return;
  const quant::Params params{quant::storageFor(options_.activationBits, true, false),
                             {fixed.scale},
                             {fixed.zeroPoint},
                             std::nullopt};
  store_.require(Port::result(op, 0), typeFor(quant::withSignedness(params, options_.isSigned)),
                 Rule::FixedOutput);
}

void Rules::applySymmetricWeights(Port weights) {
  if (!store_.typeAt(weights))
    return;
  const quant::Params params = ir::paramsOf(store_.typeAt(weights));
  if (params.storage.isSigned && !params.axis &&
      (params.zeroPoints.front() != 0 || params.storage.bits > 8)) {
    const quant::Range range = quant::symmetric(params.range());
    store_.require(weights,
                   typeFor(quant::paramsForRanges({&range, 1}, quant::Storage::of(8, true, true))),
                   Rule::SymmetricWeights, weights);
  }
}

bool Rules::applyBias(Operation *op, const OpFacts &facts) {
  const Port input = Port::operand(op, facts.bias.input);
  const Port weights = Port::operand(op, facts.bias.weights);
  const Port bias = Port::operand(op, facts.bias.operand);
  if (!hasOperand(op, input.index) || !hasOperand(op, weights.index))
    return true;
  if (ir::contains(facts.weights, weights.index))
    applySymmetricWeights(weights);
  if (!store_.typeAt(input) || !store_.typeAt(weights))
    return false;
  if (!hasOperand(op, bias.index) || store_.typeAt(bias))
    return true;

  const quant::Params inputParams = ir::paramsOf(store_.typeAt(input));
  quant::Params weightParams = ir::paramsOf(store_.typeAt(weights));
  const std::optional<std::vector<int64_t>> shape = ir::shapeOf(bias.value().getType());
  std::optional<quant::Params> params = quant::paramsForBias(
      inputParams, weightParams, shape ? static_cast<int>(shape->size()) - 1 : 0);
  const std::string fault =
      params ? quant::faultIn(*params, shape) : "its input's and its weights' channels differ";
  if (!fault.empty()) {
    if (options_.failsWithoutBiasType)
      fail("{0}: its bias can have no type: {1}", ir::describe(op), fault);
    return true;
  }
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(bias.value());
  if (constant && !inputParams.axis &&
      quant::guardBiasOverflow(constant->tensor().values, inputParams, weightParams, *params)) {
    if (!ir::constantAttrOf(weights.value()) || store_.stateAt(weights).isImmutable) {
      emitWarning(op->getLoc()) << ir::describe(op)
                                << " stays float: its bias does not fit 32 bits at the scale that "
                                   "its weights were given";
      return true;
    }
    store_.revise(weights, typeFor(weightParams), Rule::BiasOverflow, {input, bias});
  }
  store_.require(bias, typeFor(*params), Rule::Bias, {input, weights});
  return true;
}

bool Rules::apply(Operation *op, const OpFacts &facts, bool infersTypes) {
  applyWidth(op, facts);
  if (infersTypes) {
    for (unsigned index = 0; index < op->getNumOperands(); ++index)
      if (hasOperand(op, index))
        typeConstant(Port::operand(op, index), facts);
    applyFixedOutput(op, facts);
  }
  if (facts.sameScale && !applySameScale(op, facts))
    return false;
  return !facts.bias || applyBias(op, facts);
}

} // namespace quantlens::propagation
