#include "core/passes/lowering/Rules.h"

#include "core/ir/Types.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/TypeUtilities.h>

namespace quantlens::passes::lowering {
using namespace mlir;

const Rule *findRule(StringRef kind) {
  static const auto rules = [] {
    llvm::StringMap<Rule> byKind;
    for (const auto family :
         {directRules, layerRules, productRules, compositeRules, fakeQuantRules})
      for (const Rule &rule : family())
        for (const StringRef op : llvm::split(rule.ops, ' '))
          byKind[op] = rule;
    return byKind;
  }();
  const auto found = rules.find(kind);
  return found == rules.end() ? nullptr : &found->second;
}

Values applyRule(const Rule &rule, Operation *op, Draft &draft) {
  if (!llvm::all_of(llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
                    llvm::IsaPred<TensorType>))
    fail("it works on something other than tensors");
  if (const ir::tf::OpDef *def = ir::tf::defOf(op);
      def && std::ranges::none_of(def->inputs, &ir::tf::PortDef::isVariadic) &&
      def->inputs.size() != op->getNumOperands())
    fail("it has {0} operands instead of {1}", op->getNumOperands(), def->inputs.size());
  Values values = rule.apply(Node(op), draft);
  values.resize(op->getNumResults());
  for (const auto [result, value] : llvm::zip_equal(op->getResults(), values)) {
    if (!value && !result.use_empty())
      fail("the graph uses its result {0}, which no builtin gives", result.getResultNumber());
    if (value && ir::elementTypeOf(value.getType()) != ir::elementTypeOf(result.getType()))
      fail("its result's type is not that of its builtin");
  }
  return values;
}

void requireType(Value value, StringRef letters) {
  using enum ElementType;
  static constexpr std::pair<char, ElementType> types[] = {
      {'f', Float32}, {'h', Float16}, {'d', Float64}, {'c', Complex64},
      {'b', Bool},    {'t', String},  {'l', Int64},   {'i', Int32},
      {'s', Int16},   {'o', Int8},    {'u', UInt8},   {'w', UInt32}};
  const std::optional<ElementType> type = ir::elementTypeOf(value.getType());
  if (llvm::none_of(types,
                    [&](auto row) { return type == row.second && letters.contains(row.first); }))
    fail("its builtin has no kernel for {0}", getElementTypeOrSelf(value));
}

Value floatOperand(Node node, size_t index) {
  requireType(node.operand(index), "f");
  return node.operand(index);
}

} // namespace quantlens::passes::lowering
