#include "core/passes/SameScale.h"

#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Marks.h"

#include <llvm/ADT/SetVector.h>

namespace quantlens::passes {
using namespace mlir;
using ir::quantfork::StatsOp;
using recipe::Precision;

namespace {

Value withoutRanges(Value value) {
  while (auto stats = value.getDefiningOp<StatsOp>())
    value = stats.getInput();
  return value;
}

SmallVector<Value> sameScaleResultsOf(Operation *op) {
  SmallVector<Value> results;
  if (const ir::OpFacts *facts = ir::factsOf(op))
    for (const OpResult result : op->getResults())
      if (ir::contains(facts->sameScale.results, result.getResultNumber()) &&
          holdsRealValues(result))
        results.push_back(result);
  return results;
}

/// The widest precision on one side of an op; none where that side takes any.
struct Reach {
  std::optional<Precision> precision;
  bool isChosen = false;

  void add(const Reach &other) {
    precision = std::max(precision, other.precision);
    isChosen |= other.isChosen;
  }
};

Reach reachOfPort(Value inputOrOutput) {
  const ir::QuantizedType type = ir::quantizedTypeOf(inputOrOutput.getType());
  return type ? Reach{marks::precisionForBits(type.getStorageTypeIntegralWidth())} : Reach();
}

} // namespace

bool holdsRealValues(Value value) {
  return ir::isFloat32(value.getType()) || ir::paramsOf(value);
}

SmallVector<Value> sameScaleInputsOf(Operation *op) {
  SmallVector<Value> inputs;
  if (const ir::OpFacts *facts = ir::factsOf(op))
    for (const auto [index, operand] : llvm::enumerate(op->getOperands()))
      if (ir::contains(facts->sameScale.operands, index) && holdsRealValues(operand))
        inputs.push_back(operand);
  return inputs;
}

Operation *opThatFixes(Value value) {
  while (Operation *op = withoutRanges(value).getDefiningOp()) {
    if (marks::precisionOf(op) == Precision::Float)
      return nullptr;
    if (const ir::OpFacts *facts = ir::factsOf(op); facts && facts->fixedInt8)
      return op;
    const SmallVector<Value> inputs = sameScaleInputsOf(op);
    if (inputs.size() != 1)
      return nullptr;
    value = inputs.front();
  }
  return nullptr;
}

SmallVector<Value> sameScaleGroupOf(Value start, function_ref<bool(Operation *, Value)> isTied) {
  SetVector<Value> group;
  DenseSet<Operation *> joined;
  auto ties = [&](Operation *op, Value input) {
    return !ir::constantAttrOf(originOf(input)) && isTied(op, input) && !opThatFixes(input);
  };
  auto join = [&](Operation *op) {
    if (!joined.insert(op).second)
      return;
    group.insert_range(sameScaleResultsOf(op));
    for (const Value input : sameScaleInputsOf(op))
      if (ties(op, input))
        group.insert(withoutRanges(input));
  };
  group.insert(withoutRanges(start));
  for (size_t next = 0; next < group.size(); ++next) {
    if (Operation *op = group[next].getDefiningOp();
        op && !joined.contains(op) && llvm::is_contained(sameScaleResultsOf(op), group[next]))
      join(op);
    for (SmallVector<Value> read = {group[next]}; !read.empty();) {
      for (OpOperand &use : read.pop_back_val().getUses()) {
        Operation *reader = use.getOwner();
        const ir::OpFacts *facts = ir::factsOf(reader);
        if (isa<StatsOp>(reader))
          read.push_back(reader->getResult(0));
        else if (facts && ir::contains(facts->sameScale.operands, use.getOperandNumber()) &&
                 !joined.contains(reader) && ties(reader, use.get()))
          join(reader);
      }
    }
  }
  return SmallVector<Value>(group.getArrayRef());
}

llvm::MapVector<Operation *, Precision> followersIn(func::FuncOp function, PrecisionOf chosen,
                                                    PrecisionOf usual) {
  DenseMap<Operation *, Reach> before;
  DenseMap<Operation *, Reach> after;
  auto mayFollow = [&](Operation *op) {
    return !sameScaleInputsOf(op).empty() && !chosen(op) && usual(op);
  };
  auto reachOf = [&](Operation *op, const DenseMap<Operation *, Reach> &side) {
    if (mayFollow(op))
      return side.lookup(op);
    return chosen(op) ? Reach{chosen(op), true} : Reach{usual(op)};
  };
  for (Operation &op : function.getOps()) {
    for (const Value input : sameScaleInputsOf(&op)) {
      const Value origin = originOf(input);
      if (ir::constantAttrOf(origin))
        continue;
      const Reach reach =
          origin.getDefiningOp() ? reachOf(origin.getDefiningOp(), before) : reachOfPort(origin);
      before[&op].add(reach);
    }
  }
  for (Operation &op : llvm::reverse(function.front())) {
    if (isa<ir::QuantizeLike, ir::DequantizeLike, StatsOp>(op))
      continue;
    const Reach reach = reachOf(&op, after);
    for (const Value operand : op.getOperands())
      if (Operation *producer = originOf(operand).getDefiningOp();
          producer && holdsRealValues(operand))
        after[producer].add(isa<func::ReturnOp>(op) ? reachOfPort(operand) : reach);
  }

  llvm::MapVector<Operation *, Precision> followers;
  for (Operation &op : function.getOps()) {
    const Reach first = before.lookup(&op);
    const Reach second = after.lookup(&op);
    if (!(first.isChosen || second.isChosen) || !mayFollow(&op))
      continue;
    const Precision precision = std::min(first.precision.value_or(Precision::Float),
                                         second.precision.value_or(Precision::Float));
    if (precision != usual(&op) &&
        (precision != Precision::Int16 || ir::factsOf(&op)->int16 == ir::Support::Runs))
      followers[&op] = precision;
  }
  return followers;
}

} // namespace quantlens::passes
