#include "core/formats/tensorflow/ShapeInference.h"

#include "core/ir/FunctionType.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::tensorflow {
using namespace mlir;

const Knowledge &ShapeQuery::known(size_t index) const {
  operand(index);
  return operands_[index];
}

Sizes ShapeQuery::shape(size_t index) const {
  if (!known(index).shape)
    fail("the rank of its operand {0} is not known", index);
  return *known(index).shape;
}

Sizes ShapeQuery::shape(size_t index, size_t rank) const {
  Sizes sizes = known(index).shape.value_or(Sizes(rank));
  if (sizes.size() != rank)
    fail("its operand {0} does not have rank {1}", index, rank);
  return sizes;
}

Sizes ShapeQuery::values(size_t index) const {
  if (!known(index).values)
    fail("the length of its operand {0} is not known", index);
  return *known(index).values;
}

Sizes ShapeQuery::values(size_t index, size_t count) const {
  Sizes sizes = known(index).values.value_or(Sizes(count));
  if (sizes.size() != count)
    fail("its operand {0} does not have {1} elements", index, count);
  return sizes;
}

SmallVector<size_t> ShapeQuery::axes(size_t index, size_t rank) const {
  return llvm::map_to_vector(values(index),
                             [&](Size axis) { return resolveAxis(axis.value(), rank); });
}

size_t ShapeQuery::axis(size_t index, size_t rank) const {
  return resolveAxis(values(index, 1).front().value(), rank);
}

Sizes concatenated(std::initializer_list<ArrayRef<Size>> parts) {
  Sizes sizes;
  for (const ArrayRef<Size> part : parts)
    llvm::append_range(sizes, part);
  return sizes;
}

namespace {

const ShapeRule *findRule(StringRef kind) {
  static const auto rules = [] {
    llvm::StringMap<const ShapeRule *> byOp;
    for (const ArrayRef<ShapeRule> family : {layerShapeRules(), movementShapeRules()})
      for (const ShapeRule &rule : family)
        for (const StringRef op : llvm::split(rule.ops, ' '))
          byOp[op] = &rule;
    return byOp;
  }();
  return rules.lookup(kind);
}

Results reconciled(Results known, TypeRange types) {
  known.resize(types.size());
  for (auto [result, type] : llvm::zip_equal(known, types))
    result.reconcileWith(type);
  return known;
}

Results joined(Results left, const Results &right) {
  left.resize(std::min(left.size(), right.size()));
  for (auto [known, other] : llvm::zip(left, right))
    known = known.joinedWith(other);
  return left;
}

class Inference {
public:
  explicit Inference(ModuleOp module) : symbols_(module) {
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      for (Operation &op : function.getOps())
        if (!ir::tf::opNameOf(&op).empty() || isa<func::CallOp>(op))
          op.getAttrDictionary().walk([&](FlatSymbolRefAttr callee) { ++callerCounts_[callee]; });
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (function.isPublic())
        visitAlone(function);
    for (const func::FuncOp function : module.getOps<func::FuncOp>())
      visitAlone(function);
  }

  DenseMap<Value, Knowledge> take() { return std::move(known_); }

private:
  /// Each loop goes through its body several times, so the work grows with their nesting.
  static constexpr int deepestLoop = 4;

  Results knownOf(ValueRange values) const {
    return llvm::map_to_vector<1>(values, [&](Value value) {
      const auto found = known_.find(value);
      return found == known_.end() ? Knowledge::of(value) : found->second;
    });
  }

  void record(ValueRange values, Results known) {
    for (auto [value, result] :
         llvm::zip_equal(values, reconciled(std::move(known), values.getTypes())))
      known_[value] = std::move(result);
  }

  Results visit(func::FuncOp function, Results arguments) {
    if (!function.getBody().hasOneBlock())
      return {};
    // Marked first, so that a function that calls itself learns nothing from that.
    returned_[function] = {};
    ++callDepth_;
    record(function.getArguments(), std::move(arguments));
    for (Operation &op : function.front().without_terminator())
      if (!ir::tf::opNameOf(&op).empty())
        record(op.getResults(), resultsOf(Node(&op), knownOf(op.getOperands())));
    --callDepth_;
    return returned_[function] = knownOf(function.front().getTerminator()->getOperands());
  }

  Results visitAlone(func::FuncOp function) {
    return returned_.contains(function) ? returned_[function] : visit(function, {});
  }

  Results call(Node node, StringRef attribute, ArrayRef<Knowledge> arguments) {
    const auto symbol = ir::tf::attributeOf<FlatSymbolRefAttr>(node.op(), attribute);
    auto callee = symbol ? symbols_.lookup<func::FuncOp>(symbol.getAttr()) : nullptr;
    if (!callee || callDepth_ > limits::nesting || callee == node.op()->getParentOp())
      return {};
    if (callee.isPublic() || callerCounts_[symbol] > 1 || loopDepth_ > deepestLoop)
      return visitAlone(callee);
    return visit(callee, Results(arguments));
  }

  /// Forgets whatever a round changes, until a round changes nothing.
  Results loop(Node node, Results state) {
    ++loopDepth_;
    for (Results before; before != state;) {
      before = state;
      state = joined(state, call(node, "body", state));
    }
    call(node, "cond", state);
    --loopDepth_;
    return state;
  }

  Results resultsOf(Node node, const Results &operands) {
    const StringRef kind = node.kind();
    if (kind.ends_with("PartitionedCall") || kind == "LegacyCall")
      return call(node, "f", operands);
    if (kind == "While" || kind == "StatelessWhile")
      return loop(node, operands);
    if ((kind != "If" && kind != "StatelessIf") || operands.empty())
      return inferResults(node.op(), operands);
    const ArrayRef<Knowledge> arguments = ArrayRef(operands).drop_front();
    Results thenResults = call(node, "then_branch", arguments);
    return joined(std::move(thenResults), call(node, "else_branch", arguments));
  }

  SymbolTable symbols_;
  DenseMap<Attribute, int> callerCounts_;
  DenseMap<Operation *, Results> returned_;
  DenseMap<Value, Knowledge> known_;
  int callDepth_ = 0;
  int loopDepth_ = 0;
};

} // namespace

Results inferResults(Operation *op, ArrayRef<Knowledge> operands) {
  const ShapeQuery query(op, operands);
  if (query.kind() == "Const")
    return {Knowledge::of(op->getResult(0))};
  const ShapeRule *rule = findRule(query.kind());
  if (!rule)
    return reconciled(isIdentity(query.kind()) ? Results(operands) : Results(),
                      op->getResultTypes());
  try {
    return reconciled(rule->apply(query), op->getResultTypes());
  } catch (const Error &) {
    // Too little is known, or the op is malformed, which is for its lowering to report.
    return reconciled({}, op->getResultTypes());
  }
}

DenseMap<Value, Knowledge> inferShapes(ModuleOp module) {
  return Inference(module).take();
}

bool refineType(Value value, const Knowledge &known) {
  const Type type = known.appliedTo(value.getType());
  if (type == value.getType())
    return false;
  value.setType(type);
  if (isa<BlockArgument>(value) || llvm::any_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>))
    ir::updateFunctionType(cast<func::FuncOp>(value.getParentBlock()->getParentOp()));
  return true;
}

} // namespace quantlens::tensorflow
