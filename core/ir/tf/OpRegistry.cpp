#include "core/ir/tf/OpRegistry.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace quantlens::ir::tf {
using llvm::StringRef;

namespace {

/// The script that writes the rows describes their format.
constexpr const char *rows[] = {
#include "core/ir/tf/OpRegistry.inc"
};

llvm::SmallVector<StringRef, 8> itemsOf(StringRef field) {
  llvm::SmallVector<StringRef, 8> items;
  field.split(items, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return items;
}

/// Also marks the attributes that the ports name as derived.
std::vector<PortDef> parsePorts(StringRef field, std::vector<AttrDef> &attributes) {
  auto derive = [&](StringRef name) -> const AttrDef & {
    AttrDef &attribute = *std::ranges::find(attributes, name, &AttrDef::name);
    attribute.isDerived = true;
    return attribute;
  };
  std::vector<PortDef> ports;
  for (const StringRef item : itemsOf(field)) {
    auto [name, type] = item.split(':');
    PortDef port{.name = name, .isRef = type.consume_front("&")};
    if (type.contains('*')) {
      std::tie(port.numberAttr, type) = type.split('*');
      derive(port.numberAttr);
    }
    if (const bool isNoNumber = type.getAsInteger(10, port.dataType); isNoNumber)
      (derive(type).kind == "type" ? port.typeAttr : port.typeListAttr) = type;
    ports.push_back(port);
  }
  return ports;
}

bool hasEffects(const OpDef &op) {
  const std::initializer_list<StringRef> controlOps = {"Enter", "Exit",          "LoopCond",
                                                       "Merge", "NextIteration", "Switch"};
  return op.isStateful || op.outputs.empty() || llvm::is_contained(controlOps, op.name) ||
         std::ranges::any_of(op.inputs, &PortDef::isRef) ||
         llvm::any_of(op.attributes, [](const AttrDef &def) { return def.kind.contains("func"); });
}

OpDef parseRow(StringRef row) {
  llvm::SmallVector<StringRef, 5> fields;
  row.split(fields, '|');
  OpDef op{.name = fields[0],
           .isStateful = fields[1].contains('s'),
           .isCommutative = fields[1].contains('c')};
  for (const StringRef item : itemsOf(fields[4])) {
    const auto [declaration, defaultValue] = item.split('=');
    const auto [name, kind] = declaration.split(':');
    op.attributes.push_back({name, kind, defaultValue});
  }
  op.inputs = parsePorts(fields[2], op.attributes);
  op.outputs = parsePorts(fields[3], op.attributes);
  op.hasEffects = hasEffects(op);
  return op;
}

} // namespace

const AttrDef *OpDef::attribute(StringRef attributeName) const {
  const auto found = std::ranges::find(attributes, attributeName, &AttrDef::name);
  return found == attributes.end() ? nullptr : &*found;
}

llvm::ArrayRef<OpDef> opRegistry() {
  static const auto registry = llvm::to_vector<0>(llvm::map_range(rows, parseRow));
  return registry;
}

const OpDef *findOpDef(StringRef name) {
  const llvm::ArrayRef<OpDef> registry = opRegistry();
  const OpDef *found =
      llvm::partition_point(registry, [&](const OpDef &op) { return op.name < name; });
  return found != registry.end() && found->name == name ? found : nullptr;
}

} // namespace quantlens::ir::tf
