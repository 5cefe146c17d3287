#include "core/passes/Marks.h"

#include "core/recipe/Names.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace quantlens::passes::marks {
using namespace mlir;
using recipe::Precision;

std::optional<Precision> precisionOf(Operation *op) {
  if (const auto name = dyn_cast_if_present<StringAttr>(op->getDiscardableAttr(precision)))
    for (const Precision candidate : recipe::allOf<Precision>())
      if (name == StringRef(nameOf(candidate)))
        return candidate;
  return std::nullopt;
}

void setPrecision(Operation *op, Precision chosen) {
  op->setDiscardableAttr(precision, StringAttr::get(op->getContext(), nameOf(chosen)));
}

int activationBitsOf(Operation *op, int otherwise) {
  const std::optional<Precision> chosen = precisionOf(op);
  if (!chosen || chosen == Precision::Float)
    return otherwise;
  return chosen == Precision::Int16 ? 16 : 8;
}

bool hasPerAxisWeights(Operation *op, bool otherwise) {
  const auto chosen = dyn_cast_if_present<BoolAttr>(op->getDiscardableAttr(perAxis));
  return chosen ? chosen.getValue() : otherwise;
}

StringRef rangeRuleOf(Value value) {
  Attribute text;
  if (Operation *op = value.getDefiningOp())
    text = op->getDiscardableAttr(rangeRule);
  else if (auto function = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
           function && value.getParentBlock()->isEntryBlock())
    text = function.getArgAttr(cast<BlockArgument>(value).getArgNumber(), rangeRule);
  return isa_and_present<StringAttr>(text) ? cast<StringAttr>(text).getValue() : StringRef();
}

void setRangeRule(Value value, StringRef text) {
  const auto attribute = StringAttr::get(value.getContext(), text);
  if (Operation *op = value.getDefiningOp())
    op->setDiscardableAttr(rangeRule, attribute);
  else
    cast<func::FuncOp>(value.getParentBlock()->getParentOp())
        .setArgAttr(cast<BlockArgument>(value).getArgNumber(), rangeRule, attribute);
}

} // namespace quantlens::passes::marks
