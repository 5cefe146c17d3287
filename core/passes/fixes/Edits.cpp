#include "core/passes/fixes/Edits.h"

#include "core/ir/OpVersion.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/SameScale.h"

#include <llvm/ADT/SetVector.h>

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

SmallVector<OpOperand *> usesOf(Value value) {
  return llvm::to_vector(llvm::make_pointer_range(value.getUses()));
}

bool isInCalledGraph(Value value) {
  return !value.getParentRegion()->getParentOfType<func::FuncOp>().isPublic();
}

/// We can make whatever gives the input give another type.
bool isTied(Operation *, Value input) {
  return ir::paramsOf(input) &&
         (input.getDefiningOp() ? !OpView(input.getDefiningOp()).facts->hasEffects
                                : !isInCalledGraph(input));
}

} // namespace

void readAs(OpOperand &operand, const Encoding &encoding) {
  if (ir::constantAttrOf(operand.get()))
    reencodeConstant(operand, encoding);
  else
    convertOperand(operand, encoding);
}

bool isConvertible(const TensorView &operand) {
  if (operand.isConstant())
    return (operand.isSound || operand.is(ElementType::Float32) ||
            operand.is(ElementType::Float16)) &&
           ir::denseBytesOf(operand.value);
  return operand.is(ElementType::Float32) || (operand.isPerTensor() && operand.isNarrowInteger());
}

void decodeConstant(OpOperand &operand, const quant::Params &params) {
  const Value stored = operand.get();
  OpBuilder builder(stored.getContext());
  const ShapedType type = cast<ShapedType>(stored.getType()).clone(builder.getF32Type());
  Bytes values = quant::dequantizeValues(*ir::denseBytesOf(stored), type.getShape(), params);
  operand.set(deriveConstant(builder, stored, type, ir::makeConstantAttr(type, std::move(values))));
  eraseIfUnread(stored);
}

void relabelAs(Value tensor, const quant::Params &params) {
  setEncoding(tensor, params);
  if (const ElementsAttr data = ir::constantAttrOf(tensor)) {
    Operation *old = tensor.getDefiningOp();
    OpBuilder builder(old);
    Operation *constant = ir::createConstant(builder, old->getLoc(), tensor.getType(), data);
    constant->setDiscardableAttrs(old->getDiscardableAttrDictionary());
    old->replaceAllUsesWith(constant);
    old->erase();
  }
}

void retypeResult(Value result, const Encoding &encoding) {
  const Encoding old = ir::paramsOf(result);
  const SmallVector<OpOperand *> uses = usesOf(result);
  setEncoding(result, encoding);
  for (OpOperand *use : uses) {
    Operation *reader = use->getOwner();
    if (!isa<ir::QuantizeLike, ir::DequantizeLike>(reader)) {
      convertOperand(*use, old);
    } else if (!encoding && isa<ir::DequantizeLike>(reader)) {
      replaceValue(reader->getResult(0), result);
      reader->erase();
    } else {
      ir::updateVersion(reader);
    }
  }
  ir::updateVersion(result.getDefiningOp());
}

void retypeGroup(Value activation, const quant::Params &params) {
  const SmallVector<Value> members = sameScaleGroupOf(activation, isTied);
  llvm::SetVector<Operation *> products;
  SmallVector<std::pair<OpOperand *, Encoding>> exits;
  for (const Value member : members) {
    const TensorView old(member);
    for (OpOperand &use : member.getUses()) {
      const OpView reader(use.getOwner());
      if (reader.isProduct())
        products.insert(reader.op);
      else if (old.isSound && (isa<func::ReturnOp>(reader.op) ? isInCalledGraph(member)
                                                              : reader.facts->hasEffects))
        exits.emplace_back(&use, old.params);
    }
    setEncoding(member, params);
  }
  for (const Value member : members) {
    Operation *producer = member.getDefiningOp();
    if (!producer || !OpView(producer).facts->sameScale)
      continue;
    for (OpOperand &input : producer->getOpOperands())
      if (ir::contains(ir::factsOf(producer)->sameScale.operands, input.getOperandNumber()) &&
          isConvertible(TensorView(input.get())))
        readAs(input, params);
  }
  for (const auto &[use, encoding] : exits)
    convertOperand(*use, encoding);
  // A bias that is itself broken is left for its own repair.
  for (Operation *product : products)
    if (const OpView op(product);
        op.bias().isSound && op.bias().isConstant() && op.weights().isSound)
      refitBias(product);
}

void replaceValue(Value old, Value replacement) {
  if (ir::infoOf(old) && isa<OpResult>(replacement) &&
      llvm::any_of(old.getUsers(), llvm::IsaPred<func::ReturnOp>))
    ir::setInfo(replacement, ir::infoOf(old));
  old.replaceAllUsesWith(replacement);
}

void encodeWeightsFor(Operation *op, ElementType activations) {
  const OpView view(op);
  const TensorView &weights = view.weights();
  const bool isSigned = activations != ElementType::UInt8;
  const int bits = isSigned && weights.is(ElementType::Int4) ? 4 : 8;
  // Every target takes a convolution's scales by channel, which makes up for some of the loss.
  const bool isPerAxis =
      isSigned && op->getNumOperands() > 1 && view.facts->weightAxis >= 0 &&
      view.facts->weightAxis < std::ssize(weights.shape()) &&
      (weights.isPerAxis() || (!view.is("FULLY_CONNECTED") && activations != ElementType::Float32));
  OpOperand &operand = op->getOpOperand(std::countr_zero(view.facts->weights));
  if (isSigned && weights.params)
    makeWeightsSymmetric(operand, bits, isPerAxis);
  else
    reencodeConstant(
        operand,
        quant::paramsForConstant(realValuesOf(weights.value)->tensor(),
                                 quant::Storage::of(bits, isSigned, isSigned),
                                 isPerAxis ? std::optional(view.facts->weightAxis) : std::nullopt));
  if (view.isProduct())
    refitBias(op);
  ir::updateVersion(op);
}

} // namespace quantlens::passes::fixes
