#include "core/passes/tensorflow/Calls.h"

#include "core/ir/OpId.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/tf/TfTypes.h"
#include "core/passes/PassSupport.h"
#include "core/passes/lowering/Values.h"
#include "core/passes/tensorflow/TfPasses.h"
#include "core/support/Error.h"
#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace quantlens::passes {
using namespace mlir;

#define GEN_PASS_DEF_INLINECALLSPASS
#include "core/passes/TfPasses.h.inc"

namespace {

SmallVector<Operation *> callsIn(Operation *root) {
  SmallVector<Operation *> calls;
  root->walk([&](Operation *op) {
    if (calleeOf(op))
      calls.push_back(op);
  });
  return calls;
}

class Inliner {
public:
  explicit Inliner(ModuleOp module) : module_(module), symbols_(module) { countUses(module, 1); }

  void inlineAll();
  void inlineOnly(ArrayRef<Operation *> calls);

private:
  func::FuncOp functionOf(Operation *call) const;
  /// Throws if a function calls itself, through others or not.
  SmallVector<StringAttr> callersFirst() const;
  void countUses(Operation *root, int change);
  /// Returns the calls that came along.
  SmallVector<Operation *> inlineCall(Operation *call);

  ModuleOp module_;
  SymbolTable symbols_;
  DenseMap<StringAttr, int> uses_;
};

func::FuncOp Inliner::functionOf(Operation *call) const {
  const StringAttr name = calleeOf(call);
  auto function = symbols_.lookup<func::FuncOp>(name);
  if (!function || !function.getBody().hasOneBlock())
    fail("{0} calls @{1}, which has no body of one block", ir::describe(call),
         printable(name.getValue()));
  if (function.getNumArguments() != call->getNumOperands() ||
      function.getNumResults() != call->getNumResults())
    fail("{0} has {1} and {2}, but @{3} has {4} and {5}", ir::describe(call),
         formatCount(call->getNumOperands(), "input"), formatCount(call->getNumResults(), "output"),
         printable(name.getValue()), function.getNumArguments(), function.getNumResults());
  return function;
}

SmallVector<StringAttr> Inliner::callersFirst() const {
  llvm::MapVector<func::FuncOp, int> waitingCallers;
  for (const func::FuncOp function : ModuleOp(module_).getOps<func::FuncOp>())
    waitingCallers[function] = 0;
  for (Operation *call : callsIn(module_))
    ++waitingCallers[functionOf(call)];
  SmallVector<func::FuncOp> order;
  for (const auto &[function, count] : waitingCallers)
    if (count == 0)
      order.push_back(function);

  DenseMap<func::FuncOp, uint64_t> copies;
  uint64_t total = 0;
  for (size_t next = 0; next < order.size(); ++next) {
    const uint64_t own = std::max<uint64_t>(copies.lookup(order[next]), 1);
    order[next].walk([&](Operation *) { total += own - 1; });
    // A few nested calls can stand for more ops than memory holds.
    if (total > limits::ops)
      fail("inlining the calls would add more than the limit of {0:N} ops", limits::ops);
    for (Operation *call : callsIn(order[next])) {
      const func::FuncOp callee = functionOf(call);
      copies[callee] += own;
      if (--waitingCallers[callee] == 0)
        order.push_back(callee);
    }
  }
  for (auto [function, count] : waitingCallers)
    if (count != 0)
      fail("@{0} cannot be inlined: the calls that lead to it are recursive",
           printable(function.getName()));
  return llvm::map_to_vector(order, [](func::FuncOp function) { return function.getNameAttr(); });
}

void Inliner::countUses(Operation *root, int change) {
  root->walk([&](Operation *op) {
    op->getAttrDictionary().walk(
        [&](SymbolRefAttr symbol) { uses_[symbol.getRootReference()] += change; });
  });
}

SmallVector<Operation *> Inliner::inlineCall(Operation *call) {
  func::FuncOp function = functionOf(call);
  countUses(call, -1);
  // For its last caller the ops themselves move, so that they keep their ids.
  if (function.isPrivate() && uses_.lookup(function.getNameAttr()) == 0) {
    symbols_.remove(function);
    function->remove();
  } else {
    function = function.clone();
    countUses(function, 1);
    function.walk([](Operation *op) { op->setLoc(ir::derivedFrom(op->getLoc())); });
  }
  const OwningOpRef<func::FuncOp> detached(function);
  const SmallVector<Operation *> inner = callsIn(function);
  SmallVector<Location> touched = {call->getLoc()};
  Block &body = function.front();
  for (Operation &op : body.without_terminator())
    touched.push_back(op.getLoc());
  function.walk([](Operation *op) { op->removeDiscardableAttr(attrMap); });

  Operation *terminator = body.getTerminator();
  // The caller's name for a result wins over the function's.
  for (const auto [result, returned] : llvm::zip(call->getResults(), terminator->getOperands()))
    lowering::handOnName(result, returned);
  for (auto [argument, operand] : llvm::zip(body.getArguments(), call->getOperands()))
    argument.replaceAllUsesWith(operand);
  const bool changesTypes = call->getResultTypes() != terminator->getOperandTypes();
  call->replaceAllUsesWith(terminator->getOperands());
  call->getBlock()->getOperations().splice(call->getIterator(), body.getOperations(), body.begin(),
                                           terminator->getIterator());
  terminator->erase();
  if (changesTypes)
    updateFunctionType(call->getParentOfType<func::FuncOp>());
  call->erase();
  ir::recordStep(module_.getContext(), "inline call", touched);
  return inner;
}

void Inliner::inlineAll() {
  // In this order each op moves once, however deep it lies.
  for (const StringAttr name : callersFirst()) {
    Operation *function = symbols_.lookup(name);
    SmallVector<Operation *> calls = function ? callsIn(function) : SmallVector<Operation *>();
    for (size_t next = 0; next < calls.size(); ++next)
      calls.append(inlineCall(calls[next]));
  }
}

void Inliner::inlineOnly(ArrayRef<Operation *> calls) {
  for (Operation *call : calls)
    if (!calleeOf(call) || !call->getParentOfType<func::FuncOp>())
      fail("{0} is not a call, so it cannot be inlined", ir::describe(call));
  // A chosen call inside a chosen call's function goes first, so that all copies lose it.
  DenseMap<StringAttr, SmallVector<Operation *>> byFunction;
  for (Operation *call : calls)
    byFunction[call->getParentOfType<func::FuncOp>().getNameAttr()].push_back(call);
  const SmallVector<StringAttr> order = callersFirst();
  for (const StringAttr name : llvm::reverse(order))
    for (Operation *call : byFunction.lookup(name))
      inlineCall(call);
}

struct InlineCalls : impl::InlineCallsPassBase<InlineCalls> {
  using InlineCallsPassBase::InlineCallsPassBase;

  void runOnOperation() override {
    const ModuleOp module = getOperation();
    if (failed(runGuarded(module, [&] {
          if (callIds.empty())
            inlineAllCalls(module);
          else
            Inliner(module).inlineOnly(opsWithIds(module, callIds));
        })))
      signalPassFailure();
  }
};

} // namespace

bool isLifted(func::FuncOp function) {
  return function->hasAttr(liftedMark) || function->hasAttr("tf_quant.fused_function");
}

StringAttr calleeOf(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCalleeAttr().getAttr();
  const StringRef name = ir::tf::opNameOf(op);
  if (name != "PartitionedCall" && name != "StatefulPartitionedCall")
    return nullptr;
  if (const auto function = op->getAttrOfType<ir::tf_type::FuncAttr>("f"))
    return function.getName().getRootReference();
  const auto symbol = op->getAttrOfType<SymbolRefAttr>("f");
  return symbol ? symbol.getRootReference() : nullptr;
}

std::vector<NamedAttribute> mappedAttributesOf(func::FuncOp function) {
  std::map<unsigned, NamedAttribute> byPosition;
  for (Operation &op : function.getOps()) {
    const auto map = op.getAttrOfType<StringAttr>(attrMap);
    if (!map || map.empty())
      continue;
    for (const StringRef entry : llvm::split(map.getValue(), ',')) {
      const auto [number, name] = entry.split(':');
      unsigned position = 0;
      if (entry.count(':') != 1 || number.trim().getAsInteger(10, position))
        fail("'{0}' in an attr_map is not a position, a colon and a name", printable(entry));
      const Attribute value = ir::tf::attributeOf(&op, name.trim());
      if (!value)
        fail("{0} lacks '{1}', which its attr_map names", ir::describe(&op), printable(name));
      byPosition.try_emplace(position, name.trim(), value);
    }
  }
  const auto attributes = llvm::make_second_range(byPosition);
  return {attributes.begin(), attributes.end()};
}

SmallVector<Operation *> opsWithIds(ModuleOp module, ArrayRef<unsigned> ids) {
  // Only a session has assigned them already.
  ir::assignIds(module);
  DenseSet<uint64_t> missing(ids.begin(), ids.end());
  SmallVector<Operation *> ops;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<func::FuncOp>(op) && missing.erase(ir::idOf(op->getLoc()).self))
      ops.push_back(op);
  });
  if (!missing.empty())
    fail("no op has the id {0}; an input or output of the graph is not an op",
         *llvm::min_element(missing));
  return ops;
}

void inlineAllCalls(ModuleOp module) {
  if (!callsIn(module).empty())
    Inliner(module).inlineAll();
}

} // namespace quantlens::passes
