#include "core/ir/BuiltinOp.h"

namespace quantlens::ir::tfl {
using namespace mlir;

bool BuiltinOp::classof(Operation *op) {
  return op->hasTrait<IsTableRow>();
}

void BuiltinOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  const OpFacts *facts = factsOf(*this);
  if (facts && !facts->hasEffects)
    return;
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

std::optional<Attribute> BuiltinOp::getInherentAttr(MLIRContext *, const Properties &properties,
                                                    StringRef name) {
  if (name.contains('.') || name.starts_with("_"))
    return std::nullopt;
  return properties.options ? properties.options.get(name) : Attribute();
}

} // namespace quantlens::ir::tfl
