#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorTable.h"
#include "core/passes/fixes/Repair.h"

// The repairs of how a model is called and stored.
namespace quantlens::passes::fixes {
using namespace mlir;
using ir::Signature;

namespace {

bool isUnbound(const Signature::Binding &binding) {
  return binding.position < 0;
}

bool isBroken(const Signature &signature) {
  return !signature.function || llvm::any_of(signature.inputs, isUnbound) ||
         llvm::any_of(signature.outputs, isUnbound);
}

/// Binds each name to the port that its tensor is, or is a cast of. If `mayEliminate`, the last
/// name left gets the last port left.
bool rebind(std::vector<Signature::Binding> &bindings, ValueRange ports,
            const ir::TensorTable &table, bool mayEliminate) {
  for (Signature::Binding &binding : bindings) {
    const int index = isUnbound(binding) ? table.indexOfOriginal(binding.tensor) : -1;
    for (const auto [position, port] : llvm::enumerate(ports))
      if (index >= 0 && isUnbound(binding) &&
          analysis::originOf(port) == analysis::originOf(table.entries()[index].value))
        binding.position = static_cast<int>(position);
  }
  SmallVector<int> free;
  for (int position = 0; position < std::ssize(ports); ++position)
    if (std::ranges::find(bindings, position, &Signature::Binding::position) == bindings.end())
      free.push_back(position);
  if (mayEliminate && free.size() == 1 && llvm::count_if(bindings, isUnbound) == 1)
    llvm::find_if(bindings, isUnbound)->position = free.front();
  return llvm::none_of(bindings, isUnbound);
}

std::optional<Signature> boundTo(Signature signature, func::FuncOp function) {
  const bool isItsOwn = std::exchange(signature.function, function) == function;
  const ir::TensorTable table(function);
  return rebind(signature.inputs, function.getArguments(), table, isItsOwn) &&
                 rebind(signature.outputs, function.front().getTerminator()->getOperands(), table,
                        isItsOwn)
             ? std::optional(signature)
             : std::nullopt;
}

Edit planRebinding(ModuleOp module) {
  std::vector<Signature> signatures = ir::signaturesOf(module);
  bool isChanged = false;
  for (Signature &signature : llvm::make_filter_range(signatures, isBroken)) {
    std::vector<Signature> candidates;
    for (const func::FuncOp function :
         signature.function ? std::vector{signature.function} : ir::subgraphsOf(module))
      if (std::optional<Signature> bound = boundTo(signature, function))
        candidates.push_back(std::move(*bound));
    if (candidates.size() == 1) {
      signature = std::move(candidates.front());
      isChanged = true;
    }
  }
  if (!isChanged)
    return {};
  return [module, signatures] {
    for (Signature signature : signatures)
      if (signature.function)
        signature.function.setPublic();
    ir::setSignatures(module, signatures);
  };
}

Edit planDropping(ModuleOp module) {
  std::vector<Signature> signatures = ir::signaturesOf(module);
  if (std::erase_if(signatures, isBroken) == 0)
    return {};
  return [module, signatures] {
    module->removeAttr(ir::attr::signatures);
    ir::setSignatures(module, signatures);
  };
}

Edit planInlining(ModuleOp module) {
  if (!module->hasAttr(ir::attr::buffersByOffset))
    return {};
  return [module] { module->removeAttr(ir::attr::buffersByOffset); };
}

} // namespace

const Repair rebindSignatures{"tfl-rebind-signatures", "Bind the signature to the graph's boundary",
                              planRebinding};
const Repair dropBrokenSignatures{
    "tfl-drop-broken-signatures", "Remove the signature",   planDropping, /*changesResults=*/false,
    /*needsChoice=*/true,         /*changesInterface=*/true};
const Repair inlineBuffers{"tfl-inline-buffers", "Store the constants inside the model",
                           planInlining};

} // namespace quantlens::passes::fixes
