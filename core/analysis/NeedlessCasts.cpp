#include "core/analysis/NeedlessCasts.h"

#include "core/analysis/KernelRules.h"
#include "core/ir/Constants.h"
#include "core/quant/Ranges.h"

namespace quantlens::analysis {
using namespace mlir;
using enum NeedlessCast::Kind;

namespace {

bool isOutput(Value value) {
  return llvm::any_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>);
}

/// Two outputs must stay two tensors, and so must an input and an output.
bool mayReplace(Value result, Value source) {
  return !isOutput(result) || (isa<OpResult>(source) && !isOutput(source));
}

bool onlyRearranges(Operation *op) {
  const ir::OpFacts *facts = ir::factsOf(op);
  if (!facts || op->getNumOperands() == 0 || op->getNumResults() != 1)
    return false;
  if (facts->builtin == "CAST")
    return op->getOperand(0).getType() == op->getResult(0).getType();
  return llvm::is_contained({"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "TRANSPOSE"}, facts->builtin);
}

std::optional<NeedlessCast> duplicateAt(const OpView &cast) {
  for (Operation *user : cast.operand(0).value.getUsers())
    if (user->getName() == cast.op->getName() && user->isBeforeInBlock(cast.op) &&
        user->getResult(0).getType() == cast.result().value.getType() &&
        mayReplace(cast.result().value, user->getResult(0)))
      return NeedlessCast{Duplicate, user->getResult(0)};
  return std::nullopt;
}

std::optional<NeedlessCast> throughFloatAt(const OpView &quantize) {
  NeedlessCast found{ThroughFloat};
  Value value = quantize.operand(0).value;
  while (value.getDefiningOp() && value.hasOneUse() && onlyRearranges(value.getDefiningOp())) {
    found.between.push_back(value.getDefiningOp());
    value = value.getDefiningOp()->getOperand(0);
  }
  std::ranges::reverse(found.between);
  auto dequantize = value.getDefiningOp<ir::DequantizeLike>();
  const TensorView source(dequantize ? dequantize.input() : nullptr);
  if (!source.isPerTensor() || !hasRequantizeKernel(source.type, quantize.result().type))
    return std::nullopt;
  found.source = source.value;
  found.isExact = haveEqualParams(source, quantize.result());
  return found;
}

std::optional<NeedlessCast> secondRoundingAt(const OpView &second) {
  const TensorView &middle = second.operand(0);
  auto first = middle.value.getDefiningOp<ir::QuantizeLike>();
  if (!first || !middle.value.hasOneUse() || !middle.isPerTensor())
    return std::nullopt;
  const TensorView source(first.input());
  const TensorView &last = second.result();
  if (source.is(ElementType::Float32)
          ? !last.isNarrowInteger()
          : !source.isPerTensor() || !hasRequantizeKernel(source.type, last.type))
    return std::nullopt;
  auto isTwinOfMiddle = [&](const TensorView &other) {
    return other.params &&
           quant::withSignedness(*other.params, middle.params->storage.isSigned) == *middle.params;
  };
  const bool isExact = isTwinOfMiddle(last) || isTwinOfMiddle(source);
  const quant::Range kept = middle.params->range();
  const quant::Range wanted = last.params->range();
  const bool clamps = kept.min > wanted.min + last.scale() || kept.max < wanted.max - last.scale();
  return NeedlessCast{SecondRounding, source.value, {}, isExact, clamps && !isExact};
}

} // namespace

std::optional<NeedlessCast> needlessCastAt(const OpView &cast) {
  if (!cast.isCast() || !cast.operand(0) || !cast.result() || cast.op->use_empty() ||
      ir::constantAttrOf(originOf(cast.operand(0).value)))
    return std::nullopt;
  if (cast.is("DEQUANTIZE"))
    return duplicateAt(cast);
  if (!cast.result().isPerTensor())
    return std::nullopt;
  if (haveEqualParams(cast.operand(0), cast.result()))
    return mayReplace(cast.result().value, cast.operand(0).value)
               ? std::optional(NeedlessCast{Idle, cast.operand(0).value})
               : std::nullopt;
  if (std::optional<NeedlessCast> found = duplicateAt(cast))
    return found;
  return cast.operand(0).params ? secondRoundingAt(cast) : throughFloatAt(cast);
}

NarrowSource narrowestSourceOf(const TensorView &tensor) {
  NarrowSource narrowest{tensor};
  size_t length = 0;
  for (Value value = tensor.value; tensor.isPerTensor() && value.getDefiningOp();) {
    const OpView op(value.getDefiningOp());
    const ir::PortSet ports = op.is("QUANTIZE") ? ir::port(0) : op.facts->sameScale.operands;
    const TensorView &source = op.operand(std::countr_zero(ports));
    if (!std::has_single_bit(ports) || !source.isPerTensor() ||
        bitWidthOf(source.type) != bitWidthOf(tensor.type))
      break;
    narrowest.path.push_back(cast<OpResult>(value));
    if (source.width() < narrowest.tensor.width()) {
      narrowest.tensor = source;
      length = narrowest.path.size();
    }
    value = source.value;
  }
  narrowest.path.truncate(length);
  std::ranges::reverse(narrowest.path);
  return narrowest;
}

} // namespace quantlens::analysis
