#include "core/passes/KeptFloat.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Quantizable.h"
#include "core/passes/SameScale.h"
#include "core/quant/Ranges.h"

namespace quantlens::passes {
using namespace mlir;
using Ranges = DenseMap<Value, quant::Range>;

namespace {

bool onlyMoves(Operation *op) {
  return op && isFloatOperator(op) && !sameScaleInputsOf(op).empty();
}

bool isConstant(Value value) {
  return ir::constantAttrOf(originOf(value)) != nullptr;
}

std::optional<quant::Range> rangeOf(Value value, const Ranges &ranges) {
  if (const Value stored = ir::dequantizedFrom(value))
    return ir::paramsOf(stored)->range();
  const auto found = ranges.find(value);
  return found == ranges.end() ? std::nullopt : std::optional(found->second);
}

bool joinsUnlikeRanges(Operation *op, const Ranges &ranges) {
  const std::string name = ir::displayName(op);
  if (name != "CONCATENATION" && name != "PACK")
    return false;
  SmallVector<quant::Range> parts;
  quant::Range whole;
  for (const Value input : op->getOperands()) {
    if (const auto range = isConstant(input) ? std::nullopt : rangeOf(input, ranges)) {
      parts.push_back(*range);
      whole = {std::min(whole.min, range->min), std::max(whole.max, range->max)};
    }
  }
  return llvm::any_of(parts, [&](quant::Range part) {
    return quant::isSwamped(part, whole.max - whole.min, /*bits=*/8);
  });
}

/// The moving ops that touch no float op that computes, however many of their kind lie between.
DenseSet<Operation *> movingIslandsIn(func::FuncOp function) {
  DenseSet<Operation *> islands;
  SmallVector<Operation *> pending;
  for (Operation &op : function.getOps()) {
    if (onlyMoves(&op))
      islands.insert(&op);
    else if (isFloatOperator(&op))
      pending.push_back(&op);
  }
  const auto reach = [&](Operation *neighbour) {
    if (islands.erase(neighbour))
      pending.push_back(neighbour);
  };
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    for (const Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        reach(source);
    // A concatenation of results may be float for their sake, whatever gives some of them.
    for (Operation *user : op->getUsers())
      if (llvm::none_of(sameScaleInputsOf(user), [](Value input) {
            return ir::dequantizedFrom(input) && !isConstant(input);
          }))
        reach(user);
  }
  return islands;
}

} // namespace

void spareDeliberateFloatOps(func::FuncOp function, Ranges &ranges) {
  const auto givesIntegers = [](Operation &op) {
    return ir::isOperator(&op) && !isa<ir::QuantizeLike>(op) &&
           llvm::any_of(op.getResultTypes(),
                        [](Type type) { return ir::quantizedTypeOf(type) != nullptr; });
  };
  if (llvm::none_of(function.getOps(), givesIntegers))
    return;
  const DenseSet<Operation *> islands = movingIslandsIn(function);
  DenseSet<Operation *> afterJoin;
  SmallVector<Operation *> spared;
  for (Operation &op : function.getOps()) {
    if (!isFloatOperator(&op))
      continue;
    const bool followsJoin = llvm::any_of(
        op.getOperands(), [&](Value input) { return afterJoin.contains(input.getDefiningOp()); });
    const bool isInIsland = islands.contains(&op);
    if (followsJoin || joinsUnlikeRanges(&op, ranges)) {
      afterJoin.insert(&op);
      if (!followsJoin)
        keepFloat(&op, "its inputs' ranges are too unlike for one scale, here and in the float ops "
                       "after it; a rule can make them int8");
    } else if (isInIsland && llvm::count_if(sameScaleInputsOf(&op), std::not_fn(isConstant)) > 1) {
      keepFloat(&op, "it keeps the scales of its inputs apart; a rule can make it int8");
    } else if (!isInIsland || llvm::none_of(op.getOperands(), [](Value input) {
                 return input.getDefiningOp() && isMarkedToStayFloat(input.getDefiningOp());
               })) {
      continue;
    }
    markToStayFloat(&op);
    spared.push_back(&op);
  }
  for (Operation *op : spared)
    for (const Value result : op->getResults())
      ranges.erase(result);
}

} // namespace quantlens::passes
