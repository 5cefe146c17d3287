#include "core/analysis/KernelRules.h"
#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/fixes/Edits.h"
#include "core/quant/Ranges.h"

// The repairs of an op whose ports' scales or types do not go together.
namespace quantlens::passes::fixes {
using namespace mlir;
using namespace analysis;
using quant::Params;
using enum ElementType;

namespace {

OpOperand &operandAt(const OpView &op, const TensorView &port) {
  return op.op->getOpOperand(&port - op.operands.data());
}

Edit planScales(const OpView &op) {
  if (!scaleClashOf(op) || !typeFaultOf(op).empty() ||
      !llvm::all_of(op.dataPorts(), [](auto *port) { return isConvertible(*port); }))
    return {};
  return [operation = op.op] {
    const OpView view(operation);
    const SmallVector<const TensorView *> ports = view.dataPorts();
    // With one input, that decides; with several, the result does.
    const bool hasOneInput = std::has_single_bit(view.facts->sameScale.operands);
    const TensorView &decisive = hasOneInput ? *ports.front() : *ports.back();
    for (const TensorView *port : ports) {
      if (haveEqualParams(*port, decisive))
        continue;
      if (hasOneInput)
        retypeResult(port->value, ir::paramsOf(decisive.value));
      else
        readAs(operandAt(view, *port), ir::paramsOf(decisive.value));
    }
  };
}

Edit planUnion(const OpView &op) {
  if (!planScales(op))
    return {};
  quant::Range both;
  for (const TensorView *port : op.dataPorts())
    both = {std::min(both.min, port->params->range().min),
            std::max(both.max, port->params->range().max)};
  const TensorView &result = *op.dataPorts().back();
  return [value = result.value, both, storage = result.params->storage] {
    retypeGroup(value, quant::paramsForCalibratedRange(both, storage.bits, storage.isSigned));
  };
}

Edit planFixedRange(const OpView &op) {
  if (!fixedRangeFaultOf(op) || !typeFaultOf(op).empty())
    return {};
  return [result = op.result().value, params = fixedOutputOf(op)] { retypeResult(result, params); };
}

Edit planOutputScale(const OpView &op) {
  if (!op.result().isPerTensor())
    return {};
  const double present = op.result().scale();
  double scale = present <= abortingScaleOf(op) ? 2 * abortingScaleOf(op) : 0;
  if (const std::optional<DeclinedRatio> declined = declinedRatioOf(op);
      declined && declined->ratio >= declined->taken.max)
    scale = std::max(scale, 2 * present * declined->ratio / declined->taken.max);
  if (scale == 0)
    return {};
  Params params = *op.result().params;
  params.scales = {scale};
  return [result = op.result().value, params] { retypeGroup(result, params); };
}

Params twinOf(const TensorView &tensor, ElementType type) {
  return quant::withSignedness(*ir::paramsOf(tensor.value), isSignedInteger(type));
}

bool areBothBytes(const TensorView &a, const TensorView &b) {
  return a.params && b.params && bitWidthOf(a.type) == 8 && bitWidthOf(b.type) == 8;
}

void runInFloat(const OpView &op) {
  const bool staysHybrid =
      op.input().is(Float32) && op.result().is(Float32) && op.weights().is(Int8);
  for (const TensorView &operand : op.operands)
    if (operand.params && !(staysHybrid && &operand == &op.weights()))
      readAs(operandAt(op, operand), std::nullopt);
  for (const TensorView &result : op.results)
    if (result.params)
      retypeResult(result.value, std::nullopt);
}

/// False if the op cannot stay on integers.
bool matchProduct(const OpView &op) {
  const TensorView &input = op.input();
  const TensorView &weights = op.weights();
  if (!input.params || (op.runtime->lacks & ir::typeSetOf(input.type)) ||
      (op.result().type != input.type && !areBothBytes(input, op.result())) ||
      !weights.isConstant() || (op.bias() && !op.bias().isConstant()))
    return false;
  if (op.result().type != input.type)
    retypeResult(op.result().value, twinOf(op.result(), input.type));
  if (op.is("BATCH_MATMUL") && input.is(Int16)) {
    // The same integers fit a wider type exactly.
    const quant::Storage wide = quant::Storage::of(16, /*isSigned=*/true, /*narrow=*/true);
    reencodeConstant(
        operandAt(op, weights),
        weights.isPerTensor() && weights.zeroPoint() == 0
            ? Params{wide, {weights.scale()}, {0}}
            : quant::paramsForConstant(realValuesOf(weights.value)->tensor(), wide, std::nullopt));
  } else if (!kernelTakesWeights(op)) {
    encodeWeightsFor(op.op, input.type);
  } else if (op.isProduct()) {
    refitBias(op.op);
  }
  return true;
}

bool matchOperands(const OpView &op) {
  const SmallVector<const TensorView *> ports = op.dataPorts();
  const TensorView &model = op.isResult(*ports.back()) ? *ports.back() : *ports.front();
  if (!model.params || (op.runtime->lacks & ir::typeSetOf(model.type)))
    return false;
  SmallVector<std::pair<OpOperand *, Params>> conversions;
  for (const TensorView *port : ports) {
    if (port->type == model.type)
      continue;
    if (op.isResult(*port))
      return false;
    OpOperand *operand = &operandAt(op, *port);
    if (op.facts->sameScale)
      conversions.emplace_back(operand, *ir::paramsOf(model.value));
    else if (areBothBytes(*port, model) && port->isPerTensor())
      conversions.emplace_back(operand, twinOf(*port, model.type));
    else if (port->isConstant())
      conversions.emplace_back(
          operand, quant::paramsForConstant(realValuesOf(port->value)->tensor(),
                                            quant::Storage::of(bitWidthOf(model.type),
                                                               !model.is(UInt8), model.is(Int16)),
                                            std::nullopt));
    else
      return false;
  }
  for (const auto &[operand, params] : conversions)
    readAs(*operand, params);
  return !conversions.empty();
}

Edit planCastTypes(const OpView &cast) {
  const TensorView &from = cast.operand(0);
  if (from.is(Float32) && cast.result().is(Float32))
    return [op = cast.op] {
      replaceValue(op->getResult(0), op->getOperand(0));
      op->erase();
    };
  if (cast.is("QUANTIZE") && from.params && isConvertible(from) && cast.result().isNarrowInteger())
    return [op = cast.op] { readAs(op->getOpOperand(0), std::nullopt); };
  return {};
}

bool hasConvertiblePorts(const OpView &op) {
  SmallVector<const TensorView *> ports = op.dataPorts();
  ports.append({&op.weights(), &op.bias()});
  return llvm::all_of(ports, [](auto *port) { return !*port || isConvertible(*port); });
}

Edit planTypes(const OpView &op) {
  if (typeFaultOf(op).empty())
    return {};
  if (op.isCast())
    return planCastTypes(op);
  if (!hasConvertiblePorts(op))
    return {};
  return [operation = op.op] {
    const OpView view(operation);
    if (!(view.input() ? matchProduct(view) : matchOperands(view)))
      runInFloat(view);
    ir::updateVersion(operation);
  };
}

Edit planShift(const OpView &op) {
  if (!computesInUInt8(op) || !hasConvertiblePorts(op) || !typeFaultOf(op).empty() ||
      (op.runtime->lacks & ir::typeSetOf(Int8)) || op.result().is(Int16) ||
      (op.weights() && !op.weights().isConstant()))
    return {};
  return [operation = op.op] {
    const OpView view(operation);
    for (const TensorView &operand : view.operands)
      if (operand.is(UInt8) && operand.isSound && &operand != &view.weights())
        readAs(operandAt(view, operand), twinOf(operand, Int8));
    for (const TensorView &result : view.results)
      if (result.is(UInt8) && result.isSound)
        retypeResult(result.value, twinOf(result, Int8));
    if (view.weights())
      encodeWeightsFor(operation, Int8);
    // The signed kernels are stricter.
    for (const Repair::ForOp plan : {planScales, planFixedRange})
      if (const Edit edit = plan(OpView(operation)))
        edit();
    ir::updateVersion(operation);
  };
}

} // namespace

const Repair matchScales{"tfl-match-scales", "Insert a requantize", planScales,
                         /*changesResults=*/true};
const Repair shareUnionRange{"tfl-share-union-range", "Give the connected tensors one wide range",
                             planUnion, /*changesResults=*/true, /*needsChoice=*/true};
const Repair setFixedRange{"tfl-set-fixed-range", "Give the result the range that its kernel fixes",
                           planFixedRange, /*changesResults=*/true};
const Repair raiseOutputScale{"tfl-raise-output-scale", "Raise the result's scale", planOutputScale,
                              /*changesResults=*/true};
const Repair matchTypes{"tfl-match-types", "Insert the missing conversions", planTypes,
                        /*changesResults=*/true};
const Repair shiftToInt8{"tfl-shift-to-int8", "Shift from uint8 to int8", planShift,
                         /*changesResults=*/true, /*needsChoice=*/true};

} // namespace quantlens::passes::fixes
