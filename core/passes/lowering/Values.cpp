#include "core/passes/lowering/Values.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/FunctionType.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"

namespace quantlens::passes::lowering {
using namespace mlir;
using ir::tfl::TensorInfoAttr;

StringRef builtinOf(Operation *op) {
  const ir::OpFacts *facts = op ? ir::factsOf(op) : nullptr;
  return facts ? StringRef(facts->builtin) : StringRef();
}

Operation *definedBy(Value value, StringRef builtin, unsigned operands) {
  Operation *op = value.getDefiningOp();
  return builtinOf(op) == builtin && op->getNumResults() == 1 && op->getNumOperands() >= operands
             ? op
             : nullptr;
}

StringRef fusedActivationOf(Operation *op) {
  const auto name = op->getAttrOfType<StringAttr>(fusedActivation);
  return name ? name.getValue() : "NONE";
}

bool holdsTensorFlowOps(func::FuncOp function) {
  return function.getBody().hasOneBlock() && llvm::any_of(function.getOps(), [](Operation &op) {
           return !ir::tf::opNameOf(&op).empty();
         });
}

ArrayRef<int64_t> shapeOf(Value value) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    fail("the rank of a tensor that it reads is not known; give the inputs' shapes");
  return type.getShape();
}

Type withUnknownSizes(Value value) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.clone(Integers(type.getRank(), ShapedType::kDynamic)) : value.getType();
}

std::optional<float> scalarOf(Value value) {
  const auto type = dyn_cast<RankedTensorType>(value.getType());
  const auto constant = type && type.getRank() == 0 ? ir::floatConstantOf(value) : std::nullopt;
  return constant ? std::optional(constant->tensor().values.front()) : std::nullopt;
}

std::optional<Weights> weightsOf(Value value) {
  Weights weights{value};
  const Value quantized = ir::dequantizedFrom(value);
  if (auto quantize = quantized ? quantized.getDefiningOp<ir::QuantizeLike>() : nullptr)
    weights = {quantize.input(), quantized.getType()};
  const auto type = dyn_cast<RankedTensorType>(weights.constant.getType());
  if (!type || !type.hasStaticShape() || !ir::isFloat32(type) ||
      !ir::constantAttrOf(weights.constant))
    return std::nullopt;
  return weights;
}

static uint32_t firstFreeIndexIn(func::FuncOp function) {
  uint32_t free = 0;
  const auto note = [&](ValueRange values) {
    for (const Value value : values)
      if (const TensorInfoAttr info = ir::infoOf(value))
        free = std::max(free, info.getIndex() + 1);
  };
  note(function.getArguments());
  for (Operation &op : function.getOps())
    note(op.getResults());
  return free;
}

void TensorNamer::name(Operation *op, const Twine &name) {
  if (!nextIndex_)
    nextIndex_ = firstFreeIndexIn(function_);
  SmallVector<Attribute> infos;
  for (unsigned index = 0; index < op->getNumResults(); ++index)
    infos.push_back(TensorInfoAttr::get(op->getContext(), (*nextIndex_)++,
                                        (index ? name + ":" + Twine(index) : name).str(), nullptr));
  if (!infos.empty())
    op->setDiscardableAttr(ir::attr::tensors, ArrayAttr::get(op->getContext(), infos));
}

void handOnName(Value from, Value to) {
  if (const TensorInfoAttr info = ir::infoOf(from); info && isa<OpResult>(to))
    ir::setInfo(to, info);
}

void replaceOp(RewriterBase &rewriter, Operation *op, ArrayRef<Value> values) {
  auto function = op->getParentOfType<func::FuncOp>();
  bool changesOutput = false;
  for (const auto [result, value] : llvm::zip(op->getResults(), values)) {
    if (!value)
      continue;
    changesOutput |= result.getType() != value.getType() &&
                     llvm::any_of(result.getUsers(), llvm::IsaPred<func::ReturnOp>);
    rewriter.replaceAllUsesWith(result, value);
  }
  rewriter.eraseOp(op);
  if (changesOutput)
    ir::updateFunctionType(function);
}

} // namespace quantlens::passes::lowering
