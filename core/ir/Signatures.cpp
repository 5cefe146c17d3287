#include "core/ir/Signatures.h"

#include "core/ir/ContextState.h"
#include "core/ir/SignatureLookup.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::ir {
using namespace mlir;

namespace {

template <typename Attr>
Attr required(Attribute attribute) {
  const auto typed = dyn_cast_if_present<Attr>(attribute);
  if (!typed)
    fail("the attribute {0} is malformed", attr::signatures);
  return typed;
}

int64_t requiredNumber(Attribute attribute) {
  return required<IntegerAttr>(attribute).getValue().getSExtValue();
}

std::vector<Signature::Binding> readBindings(Attribute list, int64_t portCount) {
  std::vector<Signature::Binding> bindings;
  for (const Attribute element : required<ArrayAttr>(list)) {
    const auto fields = required<DictionaryAttr>(element);
    Signature::Binding &binding = bindings.emplace_back();
    binding.name = required<StringAttr>(fields.get("name")).str();
    if (fields.contains("tensor")) {
      binding.tensor = requiredNumber(fields.get("tensor"));
      continue;
    }
    const int64_t position = requiredNumber(fields.get("position"));
    if (position < 0 || position >= portCount)
      fail("a signature binds '{0}' to position {1} of {2}", printable(binding.name), position,
           portCount);
    binding.position = static_cast<int>(position);
  }
  return bindings;
}

ArrayAttr writeBindings(Builder &builder, ArrayRef<Signature::Binding> bindings) {
  return builder.getArrayAttr(llvm::map_to_vector(bindings, [&](const auto &binding) -> Attribute {
    return builder.getDictionaryAttr(
        {{"name", builder.getStringAttr(binding.name)},
         binding.position >= 0
             ? NamedAttribute("position", builder.getI64IntegerAttr(binding.position))
             : NamedAttribute("tensor", builder.getI64IntegerAttr(binding.tensor))});
  }));
}

Signature readSignature(Attribute element, function_ref<func::FuncOp(StringAttr)> lookUp) {
  const auto fields = required<DictionaryAttr>(element);
  Signature signature;
  signature.key = required<StringAttr>(fields.get("key")).str();
  if (const auto symbol = fields.getAs<FlatSymbolRefAttr>("function")) {
    signature.function = lookUp(symbol.getAttr());
    if (!signature.function || signature.function.isExternal())
      fail("signature '{0}' names the missing function @{1}", printable(signature.key),
           printable(symbol.getValue()));
  } else {
    signature.subgraph = requiredNumber(fields.get("subgraph"));
  }
  func::FuncOp function = signature.function;
  signature.inputs = readBindings(fields.get("inputs"), function ? function.getNumArguments() : 0);
  signature.outputs = readBindings(fields.get("outputs"), function ? function.getNumResults() : 0);
  return signature;
}

} // namespace

std::vector<Signature> signaturesOf(ModuleOp module) {
  std::vector<Signature> signatures;
  if (!module->hasAttr(attr::signatures))
    return signatures;
  const SymbolTable symbols(module);
  for (const Attribute element : required<ArrayAttr>(module->getAttr(attr::signatures)))
    signatures.push_back(readSignature(
        element, [&](StringAttr name) { return symbols.lookup<func::FuncOp>(name); }));
  return signatures;
}

std::vector<Signature> signaturesFor(func::FuncOp function) {
  const Attribute list = function->getParentOfType<ModuleOp>()->getAttr(attr::signatures);
  if (!list)
    return {};
  // Attributes never change, so the index holds for as long as the module has this list.
  ContextState &state = ContextState::of(function.getContext());
  if (state.indexedSignatures != list) {
    state.indexedSignatures = nullptr;
    state.signaturesBySymbol.clear();
    for (const Attribute element : required<ArrayAttr>(list))
      if (const Attribute symbol = required<DictionaryAttr>(element).get("function"))
        state.signaturesBySymbol[symbol].push_back(element);
    state.indexedSignatures = list;
  }
  std::vector<Signature> signatures;
  for (const Attribute element : state.signaturesBySymbol.lookup(SymbolRefAttr::get(function)))
    signatures.push_back(readSignature(element, [&](StringAttr) { return function; }));
  return signatures;
}

void setSignatures(ModuleOp module, ArrayRef<Signature> signatures) {
  Builder builder(module);
  SmallVector<Attribute> list;
  for (const Signature &signature : signatures)
    list.push_back(builder.getDictionaryAttr(
        {{"key", builder.getStringAttr(signature.key)},
         signature.function
             ? NamedAttribute("function", SymbolRefAttr::get(signature.function))
             : NamedAttribute("subgraph", builder.getI64IntegerAttr(signature.subgraph)),
         {"inputs", writeBindings(builder, signature.inputs)},
         {"outputs", writeBindings(builder, signature.outputs)}}));
  if (!list.empty())
    module->setAttr(attr::signatures, builder.getArrayAttr(list));
}

func::FuncOp entryFunction(ModuleOp module, StringRef key) {
  if (key.empty()) {
    const std::vector<func::FuncOp> functions = subgraphsOf(module);
    if (functions.empty())
      fail("the model has no graph");
    return functions.front();
  }
  std::vector<std::string> keys;
  for (const Signature &signature : signaturesOf(module)) {
    if (!signature.function)
      continue;
    if (signature.key == key)
      return signature.function;
    keys.push_back("'" + printable(signature.key) + "'");
  }
  fail("the model has no signature '{0}'; it has {1}", printable(key),
       keys.empty() ? "none" : llvm::join(keys, ", "));
}

std::vector<func::FuncOp> subgraphsOf(ModuleOp module) {
  std::vector<func::FuncOp> functions;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      functions.push_back(function);
  const auto main = llvm::find_if(functions, [](func::FuncOp f) { return f.getName() == "main"; });
  if (main != functions.end())
    std::rotate(functions.begin(), main, main + 1);
  return functions;
}

} // namespace quantlens::ir
