#include "core/passes/tensorflow/Lifter.h"

#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/PassSupport.h"
#include "core/passes/tensorflow/Calls.h"
#include "core/passes/tensorflow/TfPasses.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/IRMapping.h>

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_LIFTOPSPASS
#include "core/passes/TfPasses.h.inc"

namespace {

using OpSet = llvm::SmallSetVector<Operation *, 8>;

/// Its operands, and what its regions read from outside.
SmallVector<Value> inputsOf(Operation *op) {
  SmallVector<Value> inputs;
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (user == op || !op->isAncestor(operand.getParentBlock()->getParentOp()))
        inputs.push_back(operand);
  });
  return inputs;
}

/// Each as the op of the value's own block that holds it.
SmallVector<Operation *> usersOf(Value value) {
  return llvm::map_to_vector(value.getUsers(), [&](Operation *user) {
    return value.getParentBlock()->findAncestorOpInBlock(*user);
  });
}

bool isUsedOutside(Value value, const OpSet &ops) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return !ops.contains(value.getParentBlock()->findAncestorOpInBlock(*user));
  });
}

OpSet inProgramOrder(OpSet ops) {
  auto list = ops.takeVector();
  llvm::sort(list, std::mem_fn(&Operation::isBeforeInBlock));
  return {list.begin(), list.end()};
}

/// The ops met on the way back from the results to the arguments, each visited once.
OpSet collectOps(const LiftRequest &request) {
  if (request.results.empty())
    fail("nothing can be lifted without a result");
  const DenseSet<Value> arguments(request.arguments.begin(), request.arguments.end());
  OpSet ops(request.alsoLift.begin(), request.alsoLift.end());
  for (const Value result : request.results) {
    if (!result.getDefiningOp() || arguments.contains(result))
      fail("a result to lift must come from an op, not from an argument");
    ops.insert(result.getDefiningOp());
  }
  for (size_t next = 0; next < ops.size(); ++next) {
    Operation *op = ops[next];
    if (op->getBlock() != ops.front()->getBlock())
      fail("{0} and {1} are not in the same graph", ir::describe(ops.front()), ir::describe(op));
    for (const Value input : inputsOf(op)) {
      if (arguments.contains(input))
        continue;
      if (!input.getDefiningOp())
        fail("{0} reads an input of the graph that is not among the arguments", ir::describe(op));
      ops.insert(input.getDefiningOp());
    }
  }
  return inProgramOrder(std::move(ops));
}

void checkAttributes(ArrayRef<MappedAttribute> attributes, const OpSet &ops) {
  for (const auto &[owner, name] : attributes)
    if (name != "N/A" && !(ops.contains(owner) && ir::tf::attributeOf(owner, name)))
      fail("none of the lifted ops owns the attribute '{0}'", printable(name));
}

/// The call follows its last op, or a later argument. Readers of a result that stand before that
/// place have to move behind it.
struct Placement {
  Operation *anchor;
  OpSet displaced;
};

Placement placeCall(const LiftRequest &request, const OpSet &ops) {
  Placement placement{ops.back(), {}};
  auto &[anchor, displaced] = placement;
  for (const Value argument : request.arguments)
    if (Operation *source = argument.getDefiningOp();
        source && source->getBlock() == anchor->getBlock() && anchor->isBeforeInBlock(source))
      anchor = source;

  auto displaceUsers = [&](ValueRange values) {
    for (const Value value : values)
      if (value.getDefiningOp() != anchor)
        for (Operation *user : usersOf(value))
          if (!ops.contains(user) && !anchor->isBeforeInBlock(user))
            displaced.insert(user);
  };
  displaceUsers(request.results);
  for (size_t next = 0; next < displaced.size(); ++next)
    displaceUsers(displaced[next]->getResults());
  for (const Value argument : request.arguments)
    if (Operation *source = argument.getDefiningOp(); displaced.contains(source))
      fail("the ops cannot be one call: {0} lies between them, so it must be lifted too",
           ir::describe(source));
  displaced = inProgramOrder(std::move(displaced));
  return placement;
}

/// An op with effects must still run once, and keep its place among the others of its kind.
void checkEffects(const LiftRequest &request, const OpSet &ops, const Placement &placement) {
  auto hasEffects = std::not_fn(isMemoryEffectFree);
  Operation *first = nullptr;
  for (Operation *op : llvm::concat<Operation *const>(ops, placement.displaced)) {
    if (!hasEffects(op))
      continue;
    if (!first || op->isBeforeInBlock(first))
      first = op;
    for (const Value result : op->getResults())
      if (ops.contains(op) && isUsedOutside(result, ops) &&
          !llvm::is_contained(request.results, result))
        fail("{0} has effects, so it cannot be both lifted and kept", ir::describe(op));
  }
  // Afterwards come the ops that stay, then the lifted ones, then the displaced ones.
  Operation *previous = nullptr;
  auto turnOf = [&](Operation *op) {
    return placement.displaced.contains(op) ? 2 : int{ops.contains(op)};
  };
  for (Operation *op = first; op && op != placement.anchor->getNextNode(); op = op->getNextNode()) {
    if (!hasEffects(op))
      continue;
    if (previous && turnOf(op) < turnOf(previous))
      fail("the ops cannot be one call: {0} would run after {1}, and both may use state",
           ir::describe(previous), ir::describe(op));
    previous = op;
  }
}

/// Returns the copy of each op.
IRMapping fillBody(func::FuncOp function, const LiftRequest &request, const OpSet &ops) {
  Block &body = *function.addEntryBlock();
  DenseMap<Value, SmallVector<Value, 1>> unreadParameters;
  for (auto [argument, parameter] :
       llvm::zip(llvm::reverse(request.arguments), llvm::reverse(body.getArguments()))) {
    parameter.setLoc(ir::derivedFrom(argument.getLoc()));
    unreadParameters[argument].push_back(parameter);
  }
  if (llvm::any_of(request.arguments, ir::infoOf))
    function.setAllArgAttrs(llvm::map_to_vector(request.arguments, [&](Value argument) {
      NamedAttrList attributes;
      if (const Attribute info = ir::infoOf(argument))
        attributes.set(ir::attr::tensors, info);
      return attributes.getDictionary(function.getContext());
    }));

  OpBuilder builder = OpBuilder::atBlockEnd(&body);
  IRMapping copies;
  for (Operation *op : ops)
    builder.clone(*op, copies);
  body.walk([&](Operation *copy) {
    for (OpOperand &operand : copy->getOpOperands())
      if (const auto found = unreadParameters.find(operand.get()); found != unreadParameters.end())
        operand.set(found->second.size() > 1 ? found->second.pop_back_val() : found->second.back());
  });
  func::ReturnOp::create(
      builder, function.getLoc(),
      llvm::map_to_vector(request.results, [&](Value result) { return copies.lookup(result); }));
  return copies;
}

void writeAttrMaps(ArrayRef<MappedAttribute> attributes, const IRMapping &copies) {
  DenseMap<Operation *, std::string> maps;
  for (const auto [position, attribute] : llvm::enumerate(attributes)) {
    if (attribute.name == "N/A")
      continue;
    Operation *copy = copies.lookup(attribute.owner);
    std::string &map = maps[copy];
    map += formatted("{0}{1}:{2}", map.empty() ? "" : ",", position, attribute.name);
    if (!copy->hasAttr(attribute.name)) {
      copy->setAttr(attribute.name, ir::tf::attributeOf(copy, attribute.name));
      ir::tf::normalizeAttributes(copy);
    }
  }
  for (const auto &[copy, map] : maps)
    copy->setDiscardableAttr(attrMap, StringAttr::get(copy->getContext(), map));
}

Operation *createCall(func::FuncOp function, const LiftRequest &request, Operation *anchor) {
  OpBuilder builder(anchor->getBlock(), std::next(anchor->getIterator()));
  NamedAttrList attributes;
  attributes.append("f", SymbolRefAttr::get(function));
  for (const StringRef name : {"config", "config_proto", "executor_type"})
    attributes.append(name, builder.getStringAttr(""));
  if (request.isQuantizable)
    attributes.append(ir::attr::quantTrait, builder.getStringAttr("fully_quantizable"));
  if (llvm::any_of(request.results, ir::infoOf))
    attributes.append(ir::attr::tensors, builder.getArrayAttr(llvm::map_to_vector(
                                             request.results, [&](Value result) -> Attribute {
                                               const Attribute info = ir::infoOf(result);
                                               return info ? info : builder.getUnitAttr();
                                             })));
  return ir::tf::createOp(builder, ir::derivedFrom(request.results.back().getLoc()),
                          "PartitionedCall", function.getResultTypes(), request.arguments,
                          attributes);
}

/// What the user's choice of ops amounts to.
LiftRequest requestFor(OpSet chosen, std::string baseName) {
  for (Operation *op : chosen) {
    if (op->hasTrait<OpTrait::IsTerminator>() || op == &op->getBlock()->back())
      fail("an output of the graph cannot be lifted");
    if (op->getBlock() != chosen.front()->getBlock())
      fail("{0} and {1} are not in the same graph", ir::describe(chosen.front()), ir::describe(op));
  }
  llvm::SetVector<Value> inputs;
  LiftRequest request{.baseName = std::move(baseName), .alsoLift = llvm::to_vector(chosen)};
  for (Operation *op : chosen) {
    inputs.insert_range(inputsOf(op));
    for (const Value result : op->getResults())
      if (isUsedOutside(result, chosen))
        request.results.push_back(result);
  }
  if (request.results.empty())
    fail("the ops cannot be a call: no other op reads any of their results");
  for (const Value input : inputs) {
    Operation *source = input.getDefiningOp();
    const bool isOwnConstant = ir::constantAttrOf(input) && isMemoryEffectFree(source) &&
                               source->getBlock() == chosen.front()->getBlock() &&
                               !isUsedOutside(input, chosen);
    if (!chosen.contains(source) && !isOwnConstant && !isa_and_present<ir::tfl::NoValueOp>(source))
      request.arguments.push_back(input);
  }
  return request;
}

struct LiftOps : impl::LiftOpsPassBase<LiftOps> {
  using LiftOpsPassBase::LiftOpsPassBase;

  void runOnOperation() override {
    if (failed(runGuarded(getOperation(), [&] { lift(getOperation()); })))
      signalPassFailure();
  }

  void lift(ModuleOp module) {
    if (opIds.empty() || baseName.empty())
      fail("quant-lift-ops needs the ids of some ops, and a name");
    const SmallVector<Operation *> ops = opsWithIds(module, opIds);
    Lifter(module).lift(requestFor({ops.begin(), ops.end()}, baseName));
  }
};

} // namespace

std::string Lifter::freeName(StringRef baseName) {
  unsigned &number = lastNumbers_[baseName];
  while (true)
    if (std::string name = formatted("{0}_{1}", baseName, ++number); !symbols_.lookup(name))
      return name;
}

Operation *Lifter::lift(const LiftRequest &request) {
  const OpSet ops = collectOps(request);
  checkAttributes(request.attributes, ops);
  const Placement placement = placeCall(request, ops);
  checkEffects(request, ops, placement);
  auto parent = placement.anchor->getParentOfType<func::FuncOp>();
  if (!parent)
    fail("{0} is not inside a function", ir::describe(placement.anchor));

  Builder builder(parent);
  auto function =
      func::FuncOp::create(builder.getUnknownLoc(), freeName(request.baseName),
                           builder.getFunctionType(ValueRange(request.arguments).getTypes(),
                                                   ValueRange(request.results).getTypes()));
  function.setPrivate();
  function->setAttr(liftedMark, builder.getUnitAttr());
  symbols_.insert(function, std::next(parent->getIterator()));
  const IRMapping copies = fillBody(function, request, ops);
  if (request.isQuantizable)
    writeAttrMaps(request.attributes, copies);

  Operation *call = createCall(function, request, placement.anchor);
  for (Operation *op : llvm::reverse(placement.displaced))
    op->moveAfter(call);
  // A lifted op that stays for other users keeps reading the ops before the call.
  for (auto [original, result] : llvm::zip(request.results, call->getResults()))
    Value(original).replaceUsesWithIf(result, [&](OpOperand &use) {
      return !ops.contains(call->getBlock()->findAncestorOpInBlock(*use.getOwner()));
    });
  SmallVector<Location> touched = {call->getLoc()};
  for (Operation *op : llvm::reverse(ops)) {
    touched.push_back(op->getLoc());
    if (op->use_empty()) {
      erased_.insert(op);
      op->erase();
    } else {
      copies.lookup(op)->setLoc(ir::derivedFrom(op->getLoc()));
    }
  }
  ir::recordStep(builder.getContext(), "lift into function", touched);
  return call;
}

} // namespace quantlens::passes
