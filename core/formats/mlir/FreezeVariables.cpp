#include "core/formats/mlir/TensorFlowText.h"
#include "core/ir/FunctionType.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/tf/TfDialect.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Verifier.h>

namespace quantlens::mlir_text {
using namespace mlir;

namespace {

/// The variable's handle and the parameters that calls pass it to; nothing if it is not only read.
std::optional<llvm::SetVector<BlockArgument>> readOnlyHandles(BlockArgument variable,
                                                              const SymbolTable &symbols) {
  llvm::SetVector<BlockArgument> handles;
  handles.insert(variable);
  for (size_t next = 0; next < handles.size(); ++next) {
    // A function that several signatures call takes the value already.
    if (ir::elementTypeOf(handles[next].getType()) != ElementType::Resource)
      continue;
    for (OpOperand &use : handles[next].getUses()) {
      const StringRef name = ir::tf::opNameOf(use.getOwner());
      const auto symbol = use.getOwner()->getAttrOfType<FlatSymbolRefAttr>("f");
      auto callee = symbol && name.ends_with("PartitionedCall")
                        ? symbols.lookup<func::FuncOp>(symbol.getAttr())
                        : nullptr;
      if (callee && !callee.isExternal() && use.getOperandNumber() < callee.getNumArguments())
        handles.insert(callee.getArgument(use.getOperandNumber()));
      else if (name != "ReadVariableOp")
        return std::nullopt;
    }
  }
  return handles;
}

/// Lets the parameter carry the variable's value rather than its handle.
void passByValue(BlockArgument handle, Type type) {
  handle.setType(type);
  for (Operation *read : llvm::make_early_inc_range(handle.getUsers())) {
    if (ir::tf::opNameOf(read) != "ReadVariableOp" || read->getNumOperands() != 1)
      continue;
    OpBuilder builder(read);
    read->replaceAllUsesWith(
        ir::tf::createOp(builder, read->getLoc(), "Identity", read->getResultTypes(), handle));
    read->erase();
  }
  ir::updateFunctionType(cast<func::FuncOp>(handle.getOwner()->getParentOp()));
}

} // namespace

void freezeVariables(ModuleOp module) {
  DenseMap<Attribute, ElementsAttr> values;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    if (op.getName().getDialectNamespace() != "tf_saved_model" || !op.use_empty())
      continue;
    values[op.getAttr("sym_name")] = op.getAttrOfType<ElementsAttr>("value");
    op.erase();
  }
  // A module that is not valid is left for the caller's own check to refuse.
  if (values.empty() || failed(verify(module)))
    return;
  const SymbolTable symbols(module);
  for (func::FuncOp function : ir::subgraphsOf(module)) {
    llvm::BitVector frozen(function.getNumArguments());
    for (BlockArgument argument : function.getArguments()) {
      const auto variable = function.getArgAttrOfType<FlatSymbolRefAttr>(
          argument.getArgNumber(), "tf_saved_model.bound_input");
      const ElementsAttr value = variable ? values.lookup(variable.getAttr()) : nullptr;
      const auto handles = value ? readOnlyHandles(argument, symbols) : std::nullopt;
      if (!handles)
        continue;
      for (const BlockArgument handle : *handles)
        passByValue(handle, value.getType());
      OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
      argument.replaceAllUsesWith(ir::tf::createOp(builder, NameLoc::get(variable.getAttr()),
                                                   "Const", value.getType(), {},
                                                   NamedAttribute("value", value))
                                      ->getResult(0));
      frozen.set(argument.getArgNumber());
    }
    if (frozen.any())
      (void)function.eraseArguments(frozen);
  }
}

} // namespace quantlens::mlir_text
