#include "core/propagation/GraphDriver.h"

#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/propagation/InsertCasts.h"
#include "core/propagation/StateStore.h"
#include "core/quant/Bias.h"
#include "core/quant/Ranges.h"

namespace quantlens::propagation {
using namespace mlir;
using ir::OpFacts;
using ir::QuantizedType;

namespace {

class GraphDriver {
public:
  GraphDriver(func::FuncOp function, const GraphOptions &options, Trace &trace)
      : function_(function), options_(options), store_(trace) {}

  void run();

private:
  void declarePorts(Operation *op);
  /// Each returns false if it lacked a type that a neighbour may yet supply.
  bool handle(Operation *op, const OpFacts &facts);
  bool applySameScale(Operation *op, const OpFacts &facts);
  bool applySymmetricWeights(Port weights);
  bool applyBias(Operation *op, const OpFacts &facts);
  void typeConstant(Port port, const OpFacts &facts);
  void applyFixedOutput(Operation *op, const OpFacts &facts);

  bool hasOperand(Operation *op, unsigned index) const {
    return index < op->getNumOperands() && store_.has(Port::operand(op, index));
  }
  QuantizedType typeFor(const quant::Params &params) {
    return ir::quantizedTypeOf(options_.floatScales ? quant::withFloatScales(params) : params,
                               function_.getContext());
  }

  func::FuncOp function_;
  const GraphOptions &options_;
  StateStore store_;
};

Rule ruleOfQuantized(Value quantized) {
  const auto quantize = quantized.getDefiningOp<ir::QuantizeLike>();
  return quantize && ir::isVolatile(quantize) ? Rule::Calibrated : Rule::Given;
}

void GraphDriver::declarePorts(Operation *op) {
  auto declare = [&](Port port, Value quantized) {
    if (!ir::isFloat32(port.value().getType()))
      return;
    store_.declare(port, /*isPrivate=*/ir::constantAttrOf(port.value()) != nullptr);
    if (quantized)
      store_.seed(port, ir::quantizedTypeOf(quantized.getType()), ruleOfQuantized(quantized));
  };
  for (OpOperand &operand : op->getOpOperands())
    declare(Port::operand(op, operand.getOperandNumber()), ir::dequantizedFrom(operand.get()));
  for (const OpResult result : op->getResults()) {
    ir::QuantizeLike quantize = ir::soleQuantizerOf(result);
    declare(Port::result(op, result.getResultNumber()), quantize ? quantize.output() : nullptr);
  }
}

void GraphDriver::typeConstant(Port port, const OpFacts &facts) {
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
  // Other constants meet activations in the kernel, so they take the activations' width.
  const int bits = isWeights ? 8 : options_.activationBits;
  const quant::Storage storage = quant::storageFor(bits, options_.isSigned, isWeights || bits > 8);
  store_.require(port, typeFor(quant::paramsForConstant(constant->tensor(), storage, axis)),
                 isWeights ? Rule::Weights : Rule::Constant);
}

bool GraphDriver::applySameScale(Operation *op, const OpFacts &facts) {
  SmallVector<Port> ports;
  for (unsigned index = 0; index < op->getNumOperands(); ++index)
    if (ir::contains(facts.sameScale.operands, index) && hasOperand(op, index))
      ports.push_back(Port::operand(op, index));
  for (unsigned index = 0; index < op->getNumResults(); ++index)
    if (ir::contains(facts.sameScale.results, index) && store_.has(Port::result(op, index)))
      ports.push_back(Port::result(op, index));

  // One port's channels are not another's, so a per-axis type cannot be the shared one.
  const auto candidates = llvm::filter_to_vector(ports, [&](Port port) {
    return !isa_and_present<mlir::quant::UniformQuantizedPerAxisType>(store_.typeAt(port));
  });
  const std::optional<Port> source = chooseSharedType(store_, candidates);
  if (!source)
    return false;
  const QuantizedType shared = store_.typeAt(*source);
  for (const Port &port : ports)
    store_.require(port, shared, Rule::SameScale, *source);
  return true;
}

void GraphDriver::applyFixedOutput(Operation *op, const OpFacts &facts) {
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

bool GraphDriver::applySymmetricWeights(Port weights) {
  if (!store_.typeAt(weights))
    return false;
  const quant::Params params = ir::paramsOf(store_.typeAt(weights));
  if (params.storage.isSigned && !params.axis &&
      (params.zeroPoints.front() != 0 || params.storage.bits > 8)) {
    const quant::Range range = quant::symmetric(params.range());
    store_.require(weights,
                   typeFor(quant::paramsForRanges({&range, 1}, quant::Storage::of(8, true, true))),
                   Rule::SymmetricWeights, weights);
  }
  return true;
}

bool GraphDriver::applyBias(Operation *op, const OpFacts &facts) {
  const Port input = Port::operand(op, facts.bias.input);
  const Port weights = Port::operand(op, facts.bias.weights);
  const Port bias = Port::operand(op, facts.bias.operand);
  if (!hasOperand(op, input.index) || !hasOperand(op, weights.index))
    return true;
  if (!applySymmetricWeights(weights) || !store_.typeAt(input))
    return false;
  const std::optional<ir::FloatConstant> constant =
      hasOperand(op, bias.index) ? ir::floatConstantOf(bias.value()) : std::nullopt;
  if (!constant || constant->shape.empty())
    return true;

  const quant::Params inputParams = ir::paramsOf(store_.typeAt(input));
  quant::Params weightParams = ir::paramsOf(store_.typeAt(weights));
  std::optional<quant::Params> params =
      quant::paramsForBias(inputParams, weightParams, static_cast<int>(constant->shape.size()) - 1);
  if (!params || inputParams.axis || !quant::faultIn(*params, constant->shape.vec()).empty())
    return true;
  if (quant::guardBiasOverflow(constant->tensor().values, inputParams, weightParams, *params)) {
    if (!ir::constantAttrOf(weights.value())) {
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

bool GraphDriver::handle(Operation *op, const OpFacts &facts) {
  if (options_.infersTypes) {
    for (unsigned index = 0; index < op->getNumOperands(); ++index)
      if (hasOperand(op, index))
        typeConstant(Port::operand(op, index), facts);
    applyFixedOutput(op, facts);
  }
  if (facts.sameScale && !applySameScale(op, facts))
    return false;
  return !facts.bias || applyBias(op, facts);
}

void GraphDriver::run() {
  DenseMap<Operation *, const OpFacts *> unhandled;
  function_.walk([&](Operation *op) {
    if (const OpFacts *facts = options_.constraintsOf(op)) {
      unhandled[op] = facts;
      declarePorts(op);
      store_.schedule(op);
    }
  });
  while (Operation *op = store_.takeNext())
    if (const OpFacts *facts = unhandled.lookup(op); facts && handle(op, *facts))
      unhandled.erase(op);
  insertCasts(store_, options_.spelling);
}

} // namespace

void propagateOverGraph(func::FuncOp function, const GraphOptions &options, Trace &trace) {
  GraphDriver(function, options, trace).run();
}

} // namespace quantlens::propagation
