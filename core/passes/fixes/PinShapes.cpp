#include "core/exec/Interpreter.h"
#include "core/exec/Lowering.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/fixes/Repair.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

/// Shapes and the like; anything larger is left to the runtime.
constexpr int64_t mostFoldedElements = 64;

/// What one run on zeros shows of a tensor.
struct Seen {
  exec::Shape shape;
  std::optional<Bytes> data;
};

DenseMap<Value, Seen> runOnZeros(func::FuncOp function) {
  exec::Lowered lowered = exec::lower(function);
  const Job &job = Environment::of(function.getContext()).job;
  const exec::Plan plan(std::move(lowered.program), job);
  DenseMap<Value, Seen> seen;
  auto note = [&](exec::TensorId id, const exec::Tensor &tensor) {
    if (tensor && std::cmp_less(id, lowered.values.size()))
      seen[lowered.values[id]] = {exec::Shape(tensor.shape()),
                                  tensor.count() > 0 && tensor.count() <= mostFoldedElements
                                      ? std::optional(Bytes::copyOf(tensor.bytes().span()))
                                      : std::nullopt};
  };
  for (const auto [id, info] : llvm::enumerate(plan.program().tensors))
    note(static_cast<exec::TensorId>(id), info.value);
  std::vector<exec::Tensor> inputs;
  for (const Value input : function.getArguments())
    inputs.push_back(
        exec::Tensor::zeros(*ir::elementTypeOf(input.getType()), ir::initialShapeOf(input)));
  exec::Interpreter(plan, job).run(std::move(inputs), note);
  return seen;
}

bool hasFixedShape(Value value) {
  const auto type = dyn_cast<TensorType>(value.getType());
  return !type || type.hasStaticShape();
}

void setShape(Value value, ArrayRef<int64_t> shape) {
  value.setType(cast<TensorType>(value.getType()).clone(shape));
  if (auto quantize = value.getDefiningOp<ir::tfl::QuantizeOp>())
    quantize.setQtype(value.getType());
  const ir::tfl::TensorInfoAttr info = ir::infoOf(value);
  if (!info || !info.getExtras())
    return;
  NamedAttrList extras(info.getExtras());
  for (const StringRef key : {ir::extra::shape, ir::extra::shapeSignature, ir::extra::hasRank})
    extras.erase(key);
  MLIRContext *context = value.getContext();
  ir::setInfo(value, ir::tfl::TensorInfoAttr::get(context, info.getIndex(), info.getName(),
                                                  extras.empty() ? nullptr
                                                                 : extras.getDictionary(context)));
}

/// Its results have the same shapes whatever the inputs hold.
bool givesFixedShapes(const analysis::OpView &op) {
  if (op.facts->hasEffects || op.is("WHERE") || op.is("UNIQUE") ||
      op.facts->builtin.starts_with("NON_MAX") || StringRef(op.facts->builtin).contains("SEGMENT"))
    return false;
  return llvm::all_of(op.op->getOpOperands(), [&](OpOperand &operand) {
    return hasFixedShape(operand.get()) &&
           (!ir::contains(op.runtime->shapeOperands, operand.getOperandNumber()) ||
            ir::constantAttrOf(operand.get()));
  });
}

void pin(func::FuncOp function) {
  const DenseMap<Value, Seen> seen = runOnZeros(function);
  for (const Value input : function.getArguments())
    setShape(input, ir::initialShapeOf(input));
  SmallVector<Operation *> made;
  for (Operation &operation : llvm::make_early_inc_range(function.front().without_terminator())) {
    if (isa<ir::quantfork::StatsOp>(operation))
      operation.getResult(0).setType(operation.getOperand(0).getType());
    const analysis::OpView op(&operation);
    if (!ir::isOperator(&operation) || !givesFixedShapes(op))
      continue;
    const bool isKnown = op.is("SHAPE") || op.is("RANK") ||
                         (!op.isCast() && llvm::all_of(op.op->getOperands(), ir::constantAttrOf));
    for (Value result : operation.getResults()) {
      const auto found = seen.find(result);
      if (found == seen.end())
        continue;
      setShape(result, found->second.shape);
      if (!isKnown || !found->second.data ||
          llvm::any_of(result.getUsers(), llvm::IsaPred<func::ReturnOp>))
        continue;
      OpBuilder builder(&operation);
      const auto type = cast<ShapedType>(result.getType());
      const Value constant =
          deriveConstant(builder, result, type, ir::makeConstantAttr(type, *found->second.data));
      result.replaceAllUsesWith(constant);
      made.push_back(constant.getDefiningOp());
    }
    if (isKnown && operation.use_empty())
      operation.erase();
  }
  for (Operation *constant : made)
    if (constant->use_empty())
      constant->erase();
  updateFunctionType(function);
}

/// The file's own sizes stand in for the unknown ones. A 1 beside the batch is only a placeholder.
bool isWorthPinning(func::FuncOp function) {
  bool isDynamic = false;
  for (const Value input : function.getArguments()) {
    const std::optional<std::vector<int64_t>> shape = ir::shapeOf(input.getType());
    const std::optional<ElementType> type = ir::elementTypeOf(input.getType());
    if (!shape || !type || bitWidthOf(*type) < 8)
      return false;
    const std::vector<int64_t> initial = ir::initialShapeOf(input);
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      if ((*shape)[axis] < 0 && axis > 0 && initial[axis] <= 1)
        return false;
      isDynamic |= (*shape)[axis] < 0;
    }
  }
  return function.isPublic() && (isDynamic || llvm::any_of(function.getOps(), [](Operation &op) {
                                   const ir::OpFacts *facts = ir::factsOf(&op);
                                   return facts && facts->builtin == "SHAPE" &&
                                          llvm::all_of(op.getOperands(), hasFixedShape);
                                 }));
}

Edit planPinning(ModuleOp module) {
  std::vector<func::FuncOp> functions = ir::subgraphsOf(module);
  std::erase_if(functions, std::not_fn(isWorthPinning));
  if (functions.empty())
    return {};
  return [functions] { llvm::for_each(functions, pin); };
}

} // namespace

const Repair pinShapes{"tfl-pin-shapes",     "Pin the input shapes and fold the shape arithmetic",
                       planPinning,          /*changesResults=*/false,
                       /*needsChoice=*/true, /*changesInterface=*/true};

} // namespace quantlens::passes::fixes
