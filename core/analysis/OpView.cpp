#include "core/analysis/OpView.h"

#include "core/ir/Constants.h"
#include "core/ir/OpLookup.h"
#include "core/ir/TensorInfo.h"
#include "core/quant/Ranges.h"

namespace quantlens::analysis {
using namespace mlir;
using enum ElementType;

namespace {

const TensorView absent;

/// Both dialects' casts are exported as the builtin ones.
const ir::OpFacts *rowOf(Operation *op) {
  static const ir::OpFacts *quantize = &ir::factsOfBuiltin("QUANTIZE");
  static const ir::OpFacts *dequantize = &ir::factsOfBuiltin("DEQUANTIZE");
  if (const ir::OpFacts *facts = ir::factsOf(op))
    return facts;
  if (isa<ir::QuantizeLike>(op))
    return quantize;
  return isa<ir::DequantizeLike>(op) ? dequantize : nullptr;
}

} // namespace

TensorView::TensorView(Value tensor) {
  if (!tensor || !isa<TensorType>(tensor.getType()))
    return;
  value = tensor;
  if (ir::isFloat32(tensor.getType())) {
    type = Float32;
    return;
  }
  if (ir::extraOf(tensor, ir::extra::type))
    return;
  type = ir::elementTypeOf(tensor.getType()).value_or(Variant);
  params = ir::paramsOf(tensor);
  if (!params)
    return;
  params = quant::withFloatScales(std::move(*params));
  // A file cannot tell one channel's scale from the whole tensor's.
  if (params->scales.size() == 1)
    params->axis.reset();
  isSound = quant::faultIn(*params, ir::shapeOf(tensor.getType())).empty();
}

bool TensorView::isNarrowInteger() const {
  return is(Int8) || is(UInt8) || is(Int16);
}

bool TensorView::isConstant() const {
  return value && ir::constantAttrOf(value);
}

ArrayRef<int64_t> TensorView::shape() const {
  const auto ranked = value ? dyn_cast<RankedTensorType>(value.getType()) : nullptr;
  return ranked ? ranked.getShape() : ArrayRef<int64_t>();
}

OpView::OpView(Operation *operation) : op(operation), facts(rowOf(operation)) {
  static constexpr ir::OpFacts opaque{.hasEffects = true};
  static constexpr ir::RuntimeFacts unknown;
  runtime = facts ? &ir::runtimeFactsOf(*facts) : &unknown;
  if (!facts)
    facts = &opaque;
  for (const Value value : op->getOperands())
    operands.emplace_back(value);
  for (const Value value : op->getResults())
    results.emplace_back(value);
}

bool OpView::readsScales() const {
  return isCast() || (!facts->sameScale && runtime->scales != ir::RuntimeFacts::Scales::Ignored &&
                      (facts->int8 != ir::Support::None || facts->weights));
}

const TensorView &OpView::operand(size_t index) const {
  return index < operands.size() ? operands[index] : absent;
}

const TensorView &OpView::result() const {
  return results.empty() ? absent : results.front();
}

const TensorView &OpView::input() const {
  return isProduct() || is("BATCH_MATMUL") ? operand(facts->bias.input) : absent;
}

const TensorView &OpView::weights() const {
  return isProduct() || is("BATCH_MATMUL") ? operand(std::countr_zero(facts->weights)) : absent;
}

const TensorView &OpView::bias() const {
  return isProduct() ? operand(facts->bias.operand) : absent;
}

SmallVector<const TensorView *> OpView::dataPorts() const {
  ir::PortSet ins = ~runtime->shapeOperands;
  ir::PortSet outs = ir::allPorts;
  if (facts->sameScale) {
    ins = facts->sameScale.operands;
    outs = facts->sameScale.results;
  } else if (input()) {
    ins = ir::port(facts->bias.input);
  } else if (runtime->scales == ir::RuntimeFacts::Scales::Ignored) {
    ins = runtime->lacks ? ir::port(0) : 0;
    outs = is("REVERSE_SEQUENCE") ? ir::port(0) : 0;
  } else if (facts->hasEffects || is("EMBEDDING_LOOKUP") ||
             (facts->int8 == ir::Support::None && !runtime->lacks && !isCast())) {
    return {};
  }
  SmallVector<const TensorView *> ports;
  auto take = [&](ArrayRef<TensorView> side, ir::PortSet set) {
    for (const auto [index, port] : llvm::enumerate(side))
      if (ir::contains(set, index) && (port.is(Float32) || port.isNarrowInteger()))
        ports.push_back(&port);
  };
  take(operands, ins);
  take(results, outs);
  return ports;
}

SmallVector<Operation *> operatorsAt(Value value) {
  SmallVector<Operation *> ops;
  for (Operation *user : value.getUsers())
    if (ir::isOperator(user))
      ops.push_back(user);
  llvm::sort(ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  ops.erase(llvm::unique(ops), ops.end());
  if (Operation *producer = value.getDefiningOp(); producer && ir::isOperator(producer))
    ops.insert(ops.begin(), producer);
  return ops;
}

Value originOf(Value value) {
  while (isa_and_present<ir::QuantizeLike, ir::DequantizeLike, ir::quantfork::StatsOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

} // namespace quantlens::analysis
