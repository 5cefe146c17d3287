#include "core/passes/PrepareFloatOps.h"

#include "core/exec/Lowering.h"
#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/LastingNames.h"
#include "core/ir/OpVersion.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Clamps.h"
#include "core/passes/Marks.h"
#include "core/passes/PassSupport.h"
#include "core/passes/Quantizable.h"
#include "core/passes/QuantizeLstm.h"
#include "core/passes/Reencode.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::passes {
using namespace mlir;

namespace {

/// The runtime has no int8 DIV, but it has a MUL.
void multiplyByReciprocals(func::FuncOp function) {
  const OperationName divide("tfl.div", function.getContext());
  for (Operation &candidate : llvm::make_early_inc_range(function.getOps())) {
    Operation *op = &candidate;
    if (op->getName() != divide || op->getNumOperands() != 2)
      continue;
    const Value divisor = op->getOperand(1);
    const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(divisor);
    if (!constant)
      continue;
    Bytes reciprocals = Bytes::allocate(constant->data.size());
    llvm::transform(constant->tensor().values, reciprocals.writable<float>().begin(),
                    [](float value) { return 1 / value; });
    if (quant::firstUnbounded(reciprocals.as<float>()))
      continue;
    OpBuilder builder(op);
    const auto type = cast<ShapedType>(divisor.getType());
    const Value factor =
        deriveConstant(builder, divisor, type, ir::makeConstantAttr(type, reciprocals));
    OperationState multiply(op->getLoc(), "tfl.mul", {op->getOperand(0), factor},
                            op->getResultTypes(), op->getAttrDictionary().getValue());
    multiply.attributes.erase(ir::attr::version);
    multiply.attributes.erase(ir::attr::optionsTable);
    multiply.attributes.set(marks::formerOp, builder.getStringAttr("DIV"));
    op->replaceAllUsesWith(builder.create(multiply));
    op->erase();
    if (isOpTriviallyDead(divisor.getDefiningOp()))
      divisor.getDefiningOp()->erase();
    ir::recordStep(function.getContext(), "multiply by reciprocal", multiply.location);
  }
}

/// On its own, a ReLU makes the op before it spend its steps on values that are then thrown away,
/// and rounds the rest a second time.
void fuseActivations(func::FuncOp function, int bits) {
  for (Operation &relu : llvm::make_early_inc_range(function.getOps())) {
    Operation *producer = opThatFuses(&relu);
    if (!producer || isMarkedToStayFloat(&relu) ||
        marks::activationBitsOf(&relu, bits) != marks::activationBitsOf(producer, bits))
      continue;
    Operation *between = relu.getOperand(0).getDefiningOp();
    const std::array touched = {producer->getLoc(), relu.getLoc(), between->getLoc()};
    const StringRef builtin = ir::factsOf(&relu)->builtin;
    Builder builder(producer);
    producer->setAttr("fused_activation_function",
                      builder.getStringAttr(activationWithin(producer, *limitsNamed(builtin))));
    producer->setAttr(marks::formerOp, builder.getStringAttr(builtin));
    if (const Attribute info = ir::infoOf(producer->getResult(0)))
      producer->setAttr(marks::formerTensor, info);
    for (const StringRef key : {ir::attr::tensors, marks::rangeRule})
      if (const Attribute ofResult = relu.getAttr(key))
        producer->setAttr(key, ofResult);
    ir::updateVersion(producer);
    relu.replaceAllUsesWith(producer);
    relu.erase();
    if (between != producer)
      between->erase();
    ir::recordStep(function.getContext(), "fuse activation", touched);
  }
}

bool kernelTakes(const ir::OpFacts &facts, unsigned operand, const quant::Params &params) {
  if (operand == facts.bias.operand)
    return params.storage.bits >= 32;
  return operand != facts.bias.weights ||
         (llvm::count(params.zeroPoints, 0) == std::ssize(params.zeroPoints) &&
          params.axis.value_or(facts.weightAxis) == facts.weightAxis);
}

/// With a DQ on its weights, a hybrid op is a float op like any other, and keeps those weights.
void dequantizeHybridWeights(func::FuncOp function, int bits) {
  for (Operation &op : function.getOps()) {
    const ir::OpFacts *facts = ir::factsOf(&op);
    const SmallVector<OpOperand *> weights = weightsOf(&op);
    if (weights.size() != 1 || !isFloatOperator(&op) || isMarkedToStayFloat(&op) ||
        (bits > 8 ? facts->int16 : facts->int8) != ir::Support::Runs)
      continue;
    const Value stored = weights.front()->get();
    const ir::QuantizedType type = ir::quantizedTypeOf(stored.getType());
    if (!type || !type.isSigned() || !ir::denseBytesOf(stored))
      continue;
    convertOperand(*weights.front(), std::nullopt);
    ir::recordStep(function.getContext(), "dequantize hybrid weights",
                   {op.getLoc(), weights.front()->get().getLoc()});
  }
}

/// A constant's contents give it its type, whatever range it had as an op's result.
void replaceByConstant(Value value, Value constant) {
  for (Operation *user : llvm::make_early_inc_range(value.getUsers())) {
    if (isa<ir::quantfork::StatsOp>(user)) {
      user->getResult(0).replaceAllUsesWith(constant);
      user->erase();
    }
  }
  value.replaceAllUsesWith(constant);
}

void densifyConstants(func::FuncOp function) {
  SmallVector<Value> constants;
  ir::forEachValue(function, [&](Value value) {
    if (ir::extraOf(value, ir::extra::sparsity) && ir::constantBytesOf(value) &&
        (ir::isFloat32(value.getType()) ||
         ir::elementTypeOf(value.getType()) == ElementType::Float16))
      constants.push_back(value);
  });
  OpBuilder builder(function);
  for (Value sparse : constants) {
    const auto type = cast<ShapedType>(sparse.getType());
    const exec::Tensor contents =
        concerning("constant '" + printable(ir::sourceNameOf(sparse)) + "'",
                   [&] { return exec::contentsOf(sparse); });
    const Value dense = deriveConstant(
        builder, sparse, type, ir::makeConstantAttr(type, Bytes::copyOf(contents.bytes().span())));
    SmallVector<Location> touched;
    for (Operation *user : llvm::to_vector(sparse.getUsers())) {
      touched.push_back(user->getLoc());
      if (user->getName().getStringRef() == "tfl.densify" && user->getNumOperands() == 1 &&
          user->getResultTypes() == TypeRange(sparse.getType())) {
        replaceByConstant(user->getResult(0), dense);
        user->erase();
      }
    }
    sparse.replaceAllUsesWith(dense);
    eraseIfUnread(sparse);
    ir::recordStep(function.getContext(), "densify constant", touched);
  }
}

} // namespace

Operation *opThatFuses(Operation *relu) {
  const ir::OpFacts *facts = ir::factsOf(relu);
  const std::optional<Limits> limits = facts ? limitsNamed(facts->builtin) : std::nullopt;
  if (!limits || relu->getNumOperands() != 1 || relu->getNumResults() != 1 ||
      relu->getOperand(0).getType() != relu->getResult(0).getType())
    return nullptr;
  Value input = relu->getOperand(0);
  if (auto stats = input.getDefiningOp<ir::quantfork::StatsOp>(); stats && input.hasOneUse())
    input = stats.getInput();
  Operation *op = input.hasOneUse() ? input.getDefiningOp() : nullptr;
  return !activationWithin(op, *limits).empty() && constraintsIfQuantizable(op, 8) ? op : nullptr;
}

Operation *reluFusedInto(Operation *op) {
  Operation *user = op->hasOneUse() ? *op->user_begin() : nullptr;
  if (isa_and_present<ir::quantfork::StatsOp>(user) && user->hasOneUse())
    user = *user->user_begin();
  return user && opThatFuses(user) == op ? user : nullptr;
}

void keepOpsWithUnboundedConstantsFloat(func::FuncOp function,
                                        function_ref<bool(Operation *)> mustBeBounded) {
  for (Operation &op : function.getOps()) {
    if (!mustBeBounded(&op))
      continue;
    for (const Value operand : op.getOperands()) {
      const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(operand);
      const std::span<const float> values =
          constant ? constant->tensor().values : std::span<float>();
      if (const std::optional<size_t> index = quant::firstUnbounded(values)) {
        keepFloat(&op,
                  formatted("element {0} of its constant '{1}' is {2}", *index,
                            printable(ir::sourceNameOf(operand)), formatNumber(values[*index])));
        ir::recordStep(function.getContext(), "keep float", op.getLoc());
        break;
      }
    }
  }
}

void expandStoredConstants(func::FuncOp function) {
  densifyConstants(function);
  for (auto dequantize : llvm::to_vector(function.getOps<ir::DequantizeLike>())) {
    const Value source = dequantize.input();
    const std::optional<Bytes> halves = ir::elementTypeOf(source.getType()) == ElementType::Float16
                                            ? ir::denseBytesOf(source)
                                            : std::nullopt;
    if (!halves || !ir::isFloat32(dequantize.output().getType()))
      continue;
    OpBuilder builder(dequantize);
    const auto type = cast<ShapedType>(source.getType()).clone(builder.getF32Type());
    replaceByConstant(
        dequantize.output(),
        deriveConstant(builder, source, type,
                       ir::makeConstantAttr(type, convertElements(ElementType::Float16, *halves,
                                                                  ElementType::Float32))));
    const Location location = dequantize.getLoc();
    dequantize.erase();
    if (isOpTriviallyDead(source.getDefiningOp()))
      source.getDefiningOp()->erase();
    ir::recordStep(function.getContext(), "widen float16 constant", location);
  }
}

Value roundedConstant(OpBuilder &builder, ir::DequantizeLike dequantize) {
  auto quantize = dequantize.input().getDefiningOp<ir::QuantizeLike>();
  if (!quantize || !ir::dequantizedFrom(dequantize.output()))
    return nullptr;
  const std::optional<ir::FloatConstant> constant = ir::floatConstantOf(quantize.input());
  const quant::Params params = ir::paramsOf(ir::quantizedTypeOf(quantize.output().getType()));
  if (!constant || !quant::faultIn(params, constant->shape.vec()).empty())
    return nullptr;
  const Bytes rounded = quant::dequantizeValues(quant::quantizeValues(constant->tensor(), params),
                                                constant->shape, params);
  const auto type = cast<ShapedType>(quantize.input().getType());
  return deriveConstant(builder, quantize.input(), type, ir::makeConstantAttr(type, rounded));
}

void releaseUnusableConstantPairs(func::FuncOp function, int bits) {
  OpBuilder builder(function);
  for (Operation &op : function.getOps()) {
    const ir::OpFacts *facts = constraintsIfQuantizable(&op, bits);
    if (!facts || !facts->bias)
      continue;
    for (OpOperand &operand : op.getOpOperands()) {
      const Value stored = ir::dequantizedFrom(operand.get());
      if (!stored || kernelTakes(*facts, operand.getOperandNumber(), *ir::paramsOf(stored)))
        continue;
      const Value rounded =
          roundedConstant(builder, operand.get().getDefiningOp<ir::DequantizeLike>());
      if (!rounded)
        continue;
      const Value trained = operand.get();
      operand.set(rounded);
      eraseIfUnread(trained);
      ir::recordStep(function.getContext(), "release trained constant", op.getLoc());
    }
  }
}

void prepareFloatOps(func::FuncOp function, int bits) {
  expandStoredConstants(function);
  dequantizeHybridWeights(function, bits);
  multiplyByReciprocals(function);
  keepOpsWithUnboundedConstantsFloat(function, [&](Operation *op) {
    return constraintsIfQuantizable(op, bits) && !padsForMaxPool(op);
  });
  fuseActivations(function, bits);
  warnAboutFloatOps(function, [&](Operation *op) {
    return marks::activationBitsOf(op, bits) == 8 && isPlainLstm(op) ? ""
                                                                     : whyNotQuantizable(op, bits);
  });
  // Later passes know no width, and would take these for ops that merely lack a range.
  for (Operation &op : function.getOps()) {
    if (marks::activationBitsOf(&op, bits) > 8 && !constraintsIfQuantizable(&op, bits) &&
        (constraintsIfQuantizable(&op, 8) || isPlainLstm(&op))) {
      markToStayFloat(&op);
      ir::recordStep(function.getContext(), "keep float", op.getLoc());
    }
  }
}

} // namespace quantlens::passes
