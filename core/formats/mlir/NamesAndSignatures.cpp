#include "core/formats/mlir/TensorFlowText.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/tf/TfDialect.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::mlir_text {
using namespace mlir;
using ir::tfl::TensorInfoAttr;

namespace {

constexpr StringLiteral entryFunction = "tf.entry_function";
constexpr StringLiteral exportedNames = "tf_saved_model.exported_names";
constexpr StringLiteral indexPath = "tf_saved_model.index_path";

/// TensorFlow fuses the op's type, as "Conv2D:", with the node's name, as "conv@function".
StringRef nameIn(Location location) {
  StringRef found;
  location->walk([&](Location part) {
    if (const auto name = dyn_cast<NameLoc>(part); name && !name.getName().strref().ends_with(":"))
      found = name.getName().strref().split('@').first;
    return found.empty() ? WalkResult::advance() : WalkResult::interrupt();
  });
  return found;
}

/// `count` names, or none.
SmallVector<StringRef> entryNames(func::FuncOp function, StringRef side, size_t count) {
  const NamedAttrList fields(function->getAttrOfType<DictionaryAttr>(entryFunction));
  SmallVector<StringRef> names;
  if (const auto list = dyn_cast_if_present<StringAttr>(fields.get(side)))
    list.getValue().split(names, ',');
  return names.size() == count ? names : SmallVector<StringRef>();
}

void nameTensors(func::FuncOp function) {
  Block &body = function.front();
  DenseMap<Value, StringRef> boundaryNames;
  for (const auto [index, name] :
       llvm::enumerate(entryNames(function, "outputs", function.getNumResults()))) {
    boundaryNames[body.getTerminator()->getOperand(index)] = name;
    function.setResultAttr(index, ir::attr::name, StringAttr::get(function.getContext(), name));
  }
  for (const auto [index, name] :
       llvm::enumerate(entryNames(function, "inputs", function.getNumArguments())))
    boundaryNames[body.getArgument(index)] = name;

  uint32_t nextIndex = 0;
  function.walk([&](Operation *op) {
    for (const Value result : op->getResults())
      if (const TensorInfoAttr info = ir::infoOf(result))
        nextIndex = std::max(nextIndex, info.getIndex() + 1);
  });
  auto newInfo = [&](Value value, unsigned port) -> Attribute {
    std::string name = boundaryNames.lookup(value).str();
    if (const StringRef node = nameIn(value.getLoc()); name.empty() && !node.empty())
      name = port == 0 ? node.str() : formatted("{0}:{1}", node, port);
    if (name.empty() || !isa<TensorType>(value.getType()))
      return UnitAttr::get(value.getContext());
    return TensorInfoAttr::get(value.getContext(), nextIndex++, name, nullptr);
  };
  for (const BlockArgument input : body.getArguments())
    if (const Attribute info = newInfo(input, 0); isa<TensorInfoAttr>(info) && !ir::infoOf(input))
      function.setArgAttr(input.getArgNumber(), ir::attr::tensors, info);
  for (Operation &op : body) {
    if (op.hasAttr(ir::attr::tensors) || isa<ir::quantfork::StatsOp>(op))
      continue;
    const auto infos = llvm::map_to_vector(op.getResults(), [&](OpResult result) {
      return newInfo(result, result.getResultNumber());
    });
    if (llvm::any_of(infos, llvm::IsaPred<TensorInfoAttr>))
      op.setDiscardableAttr(ir::attr::tensors, ArrayAttr::get(op.getContext(), infos));
  }
  function->removeAttr(entryFunction);
}

/// A path of keys and indices gives a name such as "features/0".
std::vector<ir::Signature::Binding> bindingsIn(ArrayAttr portAttributes) {
  std::vector<ir::Signature::Binding> bindings;
  for (const auto [position, attributes] :
       llvm::enumerate(portAttributes ? portAttributes.getValue() : ArrayRef<Attribute>())) {
    const auto path = cast<DictionaryAttr>(attributes).getAs<ArrayAttr>(indexPath);
    if (!path)
      continue;
    SmallVector<std::string> parts;
    for (const Attribute part : path) {
      if (const auto key = dyn_cast<StringAttr>(part))
        parts.push_back(key.str());
      else if (const auto index = dyn_cast<IntegerAttr>(part))
        parts.push_back(llvm::toString(index.getValue(), 10, /*Signed=*/true));
    }
    bindings.push_back({llvm::join(parts, "/"), static_cast<int>(position)});
  }
  return bindings;
}

} // namespace

void adoptNamesAndSignatures(ModuleOp module) {
  std::vector<ir::Signature> signatures;
  for (func::FuncOp function : ir::subgraphsOf(module)) {
    nameTensors(function);
    const auto keys = dyn_cast_if_present<ArrayAttr>(function->removeAttr(exportedNames));
    if (!keys || function->hasAttr("tf_saved_model.initializer_type"))
      continue;
    for (const Attribute key : keys)
      if (const auto text = dyn_cast<StringAttr>(key))
        signatures.push_back({.key = text.str(),
                              .function = function,
                              .inputs = bindingsIn(function.getArgAttrsAttr()),
                              .outputs = bindingsIn(function.getResAttrsAttr())});
  }
  ir::setSignatures(module, signatures);
  // The first function is the one that runs by default.
  if (!signatures.empty() && signatures.front().function != &module.getBody()->front())
    signatures.front().function->moveBefore(&module.getBody()->front());
}

} // namespace quantlens::mlir_text
