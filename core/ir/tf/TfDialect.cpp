#include "core/ir/tf/TfDialect.h"

#include "core/ir/DictionaryOp.h"
#include "core/ir/tf/TfTypes.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace quantlens::ir::tf {
using namespace mlir;

namespace {

/// An attribute stays where the text or its maker put it, among the properties or after them.
template <typename Concrete, template <typename> class... Traits>
struct TfOpBase : DictionaryOp<Concrete, Traits..., MemoryEffectOpInterface::Trait> {
  using Base = DictionaryOp<Concrete, Traits..., MemoryEffectOpInterface::Trait>;
  using Base::Base;

  static std::optional<Attribute>
  getInherentAttr(MLIRContext *, const typename Base::Properties &properties, StringRef name) {
    const Attribute value = properties.options ? properties.options.get(name) : nullptr;
    return value ? std::optional(value) : std::nullopt;
  }
  static bool classof(Operation *op) { return defOf(op) != nullptr; }

  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
    if (!defOf(*this)->hasEffects)
      return;
    effects.emplace_back(MemoryEffects::Read::get());
    effects.emplace_back(MemoryEffects::Write::get());
  }
};

struct RegisteredOp : TfOpBase<RegisteredOp, OpTrait::ZeroSuccessors> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RegisteredOp)
  using TfOpBase::TfOpBase;
  static constexpr StringLiteral getOperationName() { return "tf.registered"; }
};

struct ConstOp
    : TfOpBase<ConstOp, OpTrait::ZeroOperands, OpTrait::OneResult, OpTrait::ConstantLike> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ConstOp)
  using TfOpBase::TfOpBase;
  static constexpr StringLiteral getOperationName() { return "tf.Const"; }

  OpFoldResult fold(ArrayRef<Attribute>) { return getOperation()->getAttr("value"); }
  LogicalResult verify() {
    return getOperation()->hasAttr("value") ? success() : emitOpError("needs a value");
  }
};

/// What `ports`, which stand for `types`, say of the attribute `name`; null if nothing.
Attribute impliedBy(ArrayRef<PortDef> ports, TypeRange types, StringRef name, Operation *op) {
  // Ports without a stored count share the remaining tensors, which takes one count for all.
  auto storedCount = [&](const PortDef &port) -> std::optional<int64_t> {
    if (!port.isVariadic())
      return 1;
    if (const auto list = op->getAttrOfType<ArrayAttr>(port.typeListAttr))
      return list.size();
    if (const auto count = op->getAttrOfType<IntegerAttr>(port.numberAttr))
      return count.getValue().getSExtValue();
    return std::nullopt;
  };
  int64_t rest = std::ssize(types);
  SmallVector<StringRef> open;
  for (const PortDef &port : ports) {
    const std::optional<int64_t> count = storedCount(port);
    if (count && *count < 0)
      return nullptr;
    rest -= count.value_or(0);
    if (!count)
      open.push_back(port.numberAttr.empty() ? port.typeListAttr : port.numberAttr);
  }
  if (rest < 0 || !llvm::all_equal(open))
    return nullptr;

  Builder builder(op->getContext());
  auto elementOf = [](Type type) -> Attribute {
    return TypeAttr::get(withoutRef(getElementTypeOrSelf(type)));
  };
  for (const PortDef &port : ports) {
    const int64_t count = storedCount(port).value_or(open.empty() ? 0 : rest / std::ssize(open));
    const TypeRange own = types.take_front(count);
    types = types.drop_front(count);
    if (port.numberAttr == name)
      return builder.getI64IntegerAttr(count);
    if (port.typeListAttr == name)
      return builder.getArrayAttr(llvm::to_vector(llvm::map_range(own, elementOf)));
    if (port.typeAttr == name && !own.empty())
      return elementOf(own.front());
  }
  return nullptr;
}

Attribute impliedAttribute(Operation *op, const OpDef &def, StringRef name) {
  const Attribute value = impliedBy(def.inputs, op->getOperandTypes(), name, op);
  return value ? value : impliedBy(def.outputs, op->getResultTypes(), name, op);
}

} // namespace

TfDialect::TfDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, TypeID::get<TfDialect>()) {
  context->loadDialect<tf_type::TfTypeDialect>();
  allowUnknownOperations();
  for (const OpDef &def : opRegistry()) {
    const std::string name = ("tf." + def.name).str();
    (def.name == "Const" ? ConstOp::registerAs : RegisteredOp::registerAs)(*this, name);
    defs_[OperationName(name, context)] = &def;
    for (const AttrDef &attribute : def.attributes)
      if (const StringRef text = attribute.defaultValue; !text.empty() && !defaults_.count(text))
        defaults_[text] = mlir::parseAttribute(text, context);
  }
}

Attribute TfDialect::defaultOf(const AttrDef &attribute) const {
  return defaults_.lookup(attribute.defaultValue);
}

StringRef opNameOf(Operation *op) {
  return op && isa_and_present<TfDialect>(op->getDialect()) ? op->getName().stripDialect() : "";
}

const OpDef *defOf(Operation *op) {
  const auto *dialect = dyn_cast_if_present<TfDialect>(op->getDialect());
  return dialect ? dialect->defOf(op->getName()) : nullptr;
}

Attribute attributeOf(Operation *op, StringRef name) {
  if (const Attribute stored = op->getAttr(name))
    return stored;
  const OpDef *def = defOf(op);
  const AttrDef *attribute = def ? def->attribute(name) : nullptr;
  if (!attribute)
    return nullptr;
  const Attribute implied = attribute->isDerived ? impliedAttribute(op, *def, name) : nullptr;
  return implied ? implied : cast<TfDialect>(op->getDialect())->defaultOf(*attribute);
}

Operation *createOp(OpBuilder &builder, Location location, StringRef name, TypeRange results,
                    ValueRange operands, ArrayRef<NamedAttribute> attributes) {
  builder.getContext()->getOrLoadDialect<TfDialect>();
  Operation *op = Operation::create(
      OperationState(location, ("tf." + name).str(), operands, results, attributes));
  normalizeAttributes(op);
  return builder.insert(op);
}

void normalizeAttributes(Operation *op) {
  const OpDef *def = defOf(op);
  if (!def)
    return;
  for (const NamedAttribute stored : op->getDiscardableAttrDictionary()) {
    const AttrDef *attribute = def->attribute(stored.getName());
    if (!attribute)
      continue;
    op->removeDiscardableAttr(stored.getName());
    if (!attribute->isDerived || impliedAttribute(op, *def, attribute->name) != stored.getValue())
      op->setInherentAttr(stored.getName(), stored.getValue());
  }
}

} // namespace quantlens::ir::tf
