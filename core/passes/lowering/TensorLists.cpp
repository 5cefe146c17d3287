#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Steps.h"
#include "core/ir/Types.h"
#include "core/passes/lowering/LoweringPasses.h"
#include "core/passes/lowering/Values.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes {
using namespace mlir;
using namespace lowering;
using ir::tf::opNameOf;

#define GEN_PASS_DEF_LOWERTENSORLISTSPASS
#include "core/passes/lowering/LoweringPasses.h.inc"

namespace {

bool isList(Value value) {
  return ir::elementTypeOf(value.getType()) == ElementType::Variant;
}

/// Finds the type of the items of every list, following lists into loops and branches.
class ItemTypes {
public:
  explicit ItemTypes(ModuleOp module) : symbols_(module) {}

  /// False if a list is made, read or returned in a way that a tensor cannot stand in for.
  bool find(ArrayRef<func::FuncOp> functions) {
    return llvm::all_of(functions, [&](func::FuncOp function) {
      return function.isPrivate() ||
             (visit(function, {}) &&
              llvm::none_of(function.front().getTerminator()->getOperands(), isList));
    });
  }

  const llvm::MapVector<Value, Type> &types() const { return types_; }
  ArrayRef<func::FuncOp> functions() const { return visited_.getArrayRef(); }

private:
  bool handOn(ValueRange from, ValueRange to) {
    for (const auto [index, list] : llvm::enumerate(to)) {
      if (!isList(list))
        continue;
      const Type item = index < from.size() ? types_.lookup(from[index]) : nullptr;
      if (!item || types_.try_emplace(list, item).first->second != item)
        return false;
    }
    return true;
  }

  bool visit(func::FuncOp function, ValueRange arguments) {
    constexpr size_t mostFunctions = 1000;
    if (!function || !function.getBody().hasOneBlock() ||
        !handOn(arguments, function.getArguments()))
      return false;
    return !visited_.insert(function) || (visited_.size() <= mostFunctions &&
                                          llvm::all_of(function.front().without_terminator(),
                                                       [&](Operation &op) { return visit(&op); }));
  }

  func::FuncOp callee(Operation *op, StringRef attribute) {
    const auto symbol = op->getAttrOfType<FlatSymbolRefAttr>(attribute);
    return symbol ? symbols_.lookup<func::FuncOp>(symbol.getAttr()) : nullptr;
  }

  bool makes(Operation *op, Type item) {
    const bool hasKernels = item.isF32() || item.isSignlessInteger(1) ||
                            item.isSignlessInteger(32) || item.isSignlessInteger(64);
    return hasKernels && types_.try_emplace(op->getResult(0), item).second;
  }

  bool visit(Operation *op) {
    const StringRef kind = opNameOf(op);
    const OperandRange operands = op->getOperands();
    if (kind == "While" || kind == "StatelessWhile")
      return visit(callee(op, "cond"), operands) && visit(callee(op, "body"), operands) &&
             handOn(operands, op->getResults());
    if ((kind == "If" || kind == "StatelessIf") && !operands.empty()) {
      func::FuncOp first = callee(op, "then_branch");
      return visit(first, operands.drop_front()) &&
             visit(callee(op, "else_branch"), operands.drop_front()) &&
             handOn(first.front().getTerminator()->getOperands(), op->getResults());
    }
    if (llvm::none_of(operands, isList) && llvm::none_of(op->getResults(), isList))
      return true;
    const ir::tf::OpDef *def = ir::tf::defOf(op);
    if (kind == "Identity" || kind == "IdentityN")
      return handOn(operands, op->getResults());
    if (!def || def->inputs.size() != operands.size() || op->getNumResults() != 1)
      return false;
    if (kind == "TensorListFromTensor")
      return makes(op, getElementTypeOrSelf(operands[0]));
    if (kind == "TensorListReserve") {
      const auto item = ir::tf::attributeOf<TypeAttr>(op, "element_dtype");
      const auto sizes = dyn_cast<RankedTensorType>(operands[0].getType());
      return item && sizes && sizes.getRank() == 1 && sizes.getElementType().isInteger(32) &&
             makes(op, item.getValue());
    }
    if (kind == "TensorListSetItem")
      return op->getAttr("resize_if_index_out_of_bounds") !=
                 BoolAttr::get(op->getContext(), true) &&
             handOn(operands, op->getResults());
    return kind == "TensorListGetItem" || kind == "TensorListStack" || kind == "TensorListLength";
  }

  SymbolTable symbols_;
  llvm::MapVector<Value, Type> types_;
  llvm::SetVector<func::FuncOp> visited_;
};

/// Spells one list op in ops on a tensor whose first axis counts the items. Shapes are left for
/// inference to find.
class ListRewrite {
public:
  explicit ListRewrite(Operation *op) : op_(op), builder_(op) {}

  Value build() {
    const StringRef kind = opNameOf(op_);
    const Value first = op_->getOperand(0);
    if (kind == "TensorListReserve")
      return reserve();
    if (kind == "TensorListSetItem")
      return setItem();
    if (kind == "TensorListGetItem")
      return like(first, "Gather", {first, op_->getOperand(1)});
    if (kind == "TensorListLength")
      return lengthOf(first);
    return like(first, "Identity", first);
  }

private:
  Value create(Type element, StringRef kind, ValueRange operands,
               ArrayRef<NamedAttribute> attributes = {}) {
    return ir::tf::createOp(builder_, ir::derivedFrom(op_->getLoc()), kind,
                            UnrankedTensorType::get(element), operands, attributes)
        ->getResult(0);
  }
  Value like(Value model, StringRef kind, ValueRange operands) {
    return create(getElementTypeOrSelf(model), kind, operands);
  }
  Value scalar(TypedAttr number) {
    const auto data = DenseElementsAttr::get(RankedTensorType::get({}, number.getType()), number);
    Value value = create(number.getType(), "Const", {}, NamedAttribute("value", data));
    value.setType(data.getType());
    return value;
  }
  Value integer(int32_t number) { return scalar(builder_.getI32IntegerAttr(number)); }
  Value sizesOf(Value value) { return create(builder_.getI32Type(), "Shape", value); }
  Value lengthOf(Value list) {
    const Value sizes = sizesOf(list);
    return like(sizes, "Gather", {sizes, integer(0)});
  }
  Value prepended(Value number, Value vector) {
    const Value zero = integer(0);
    return like(vector, "ConcatV2", {like(number, "ExpandDims", {number, zero}), vector, zero});
  }

  /// An unknown size starts as 1, and the first item that is stored broadcasts it.
  Value reserve() {
    const Value stated = op_->getOperand(0);
    const Value sizes =
        prepended(op_->getOperand(1), like(stated, "Maximum", {stated, integer(1)}));
    const Value zero = scalar(builder_.getZeroAttr(getElementTypeOrSelf(op_->getResult(0))));
    return like(zero, "Fill", {sizes, zero});
  }

  Value setItem() {
    const Value list = op_->getOperand(0);
    const Value item = op_->getOperand(2);
    const Value itemSizes = sizesOf(item);
    const Value whole = like(list, "BroadcastTo", {list, prepended(lengthOf(list), itemSizes)});
    const Value corner = prepended(op_->getOperand(1), like(itemSizes, "ZerosLike", itemSizes));
    return like(list, "XlaDynamicUpdateSlice",
                {whole, like(item, "ExpandDims", {item, integer(0)}), corner});
  }

  Operation *op_;
  OpBuilder builder_;
};

void lowerTensorLists(ModuleOp module) {
  ItemTypes items(module);
  if (!items.find(ir::subgraphsOf(module)) || items.types().empty())
    return;
  for (auto [list, item] : items.types())
    Value(list).setType(UnrankedTensorType::get(item));
  SmallVector<Location> touched;
  IRRewriter rewriter(module.getContext());
  for (func::FuncOp function : items.functions()) {
    for (Operation &op : llvm::make_early_inc_range(function.getOps())) {
      if (!opNameOf(&op).starts_with("TensorList"))
        continue;
      Value value = ListRewrite(&op).build();
      value.getDefiningOp()->setLoc(op.getLoc());
      value.setType(op.getResult(0).getType());
      handOnName(op.getResult(0), value);
      touched.push_back(op.getLoc());
      rewriter.replaceOp(&op, value);
    }
    updateFunctionType(function);
  }
  ir::recordStep(module.getContext(), "turn lists into tensors", touched);
}

struct LowerTensorLists : impl::LowerTensorListsPassBase<LowerTensorLists> {
  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { lowerTensorLists(getOperation()); })))
      signalPassFailure();
  }
};

} // namespace
} // namespace quantlens::passes
