#include "core/ir/BuiltinOp.h"

namespace quantlens::ir::tfl {
using namespace mlir;

namespace {

/// MLIR needs a name and a TypeID for each registered op; the hooks are those of the one class.
struct RowModel : RegisteredOperationName::Model<BuiltinOp> {
  RowModel(Dialect &owner, StringRef opName) : Model(&owner) {
    name = StringAttr::get(owner.getContext(), opName);
    typeID = ownId;
  }

  SelfOwningTypeID ownId;
};

} // namespace

bool BuiltinOp::classof(Operation *op) {
  return op->hasTrait<IsTableRow>();
}

void BuiltinOp::registerAs(Dialect &dialect, StringRef name) {
  RegisteredOperationName::insert(std::make_unique<RowModel>(dialect, name), {});
}

DictionaryAttr BuiltinOp::options() {
  const DictionaryAttr options = getProperties().options;
  return options ? options : DictionaryAttr::get(getContext());
}

void BuiltinOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  const OpFacts *facts = factsOf(*this);
  if (facts && !facts->hasEffects)
    return;
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

LogicalResult BuiltinOp::setPropertiesFromAttr(Properties &properties, Attribute attribute,
                                               function_ref<InFlightDiagnostic()> emitError) {
  properties.options = dyn_cast<DictionaryAttr>(attribute);
  return properties.options ? success() : emitError() << "options must be a dictionary";
}

Attribute BuiltinOp::getPropertiesAsAttr(MLIRContext *, const Properties &properties) {
  return properties.options && !properties.options.empty() ? properties.options : nullptr;
}

llvm::hash_code BuiltinOp::computePropertiesHash(const Properties &properties) {
  return hash_value(properties.options);
}

std::optional<Attribute> BuiltinOp::getInherentAttr(MLIRContext *, const Properties &properties,
                                                    StringRef name) {
  if (name.contains('.') || name.starts_with("_"))
    return std::nullopt;
  return properties.options ? properties.options.get(name) : Attribute();
}

void BuiltinOp::setInherentAttr(Properties &properties, StringRef name, Attribute value) {
  NamedAttrList options(properties.options);
  if (value)
    options.set(name, value);
  else if (!options.erase(name))
    return;
  properties.options = options.getDictionary((value ? value : properties.options).getContext());
}

void BuiltinOp::populateInherentAttrs(MLIRContext *, const Properties &properties,
                                      NamedAttrList &attributes) {
  if (properties.options)
    attributes.append(properties.options.getValue());
}

} // namespace quantlens::ir::tfl
