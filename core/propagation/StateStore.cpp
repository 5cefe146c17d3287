#include "core/propagation/StateStore.h"

#include "core/ir/OpId.h"
#include "core/ir/StepLog.h"
#include "core/support/CancelPoint.h"

#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

namespace quantlens::propagation {
using namespace mlir;
using ir::QuantizedType;
using Kind = Event::Kind;

PortId Port::id() const {
  return {ir::idOf(op->getLoc()).self, index, isResult};
}

const void *StateStore::keyOf(Port port) {
  return port.isResult ? port.value().getAsOpaquePointer() : &port.op->getOpOperand(port.index);
}

void StateStore::declare(Port port, bool isPrivate) {
  State *unshared = nullptr;
  State *&state = isPrivate ? unshared : stateOfValue_[port.value()];
  if (!state)
    state = &states_.emplace_back(State{port.value(), static_cast<uint32_t>(trace_.size())});
  state->ports.push_back(port);
  stateOfPort_[keyOf(port)] = state;
  record(Kind::Declare, port);
}

State &StateStore::mutableStateAt(Port port) const {
  State *state = stateOfPort_.lookup(keyOf(port));
  if (!state)
    throw std::logic_error("propagation asked about a port without a state");
  return *state;
}

void StateStore::seed(Port port, QuantizedType type, Rule rule) {
  State &state = mutableStateAt(port);
  if (state.type && state.type != type)
    return require(port, type, rule);
  state.type = type;
  state.isImmutable = true;
  record(Kind::Seed, port, rule, type);
}

QuantizedType StateStore::typeAt(Port port) const {
  return requantizedPorts_.lookup_or(keyOf(port), stateAt(port).type);
}

void StateStore::require(Port port, QuantizedType type, Rule rule, ArrayRef<Port> causes) {
  State &state = mutableStateAt(port);
  if (typeAt(port) == type)
    return;
  if (!state.type) {
    state.type = type;
    record(Kind::Fill, port, rule, type, causes);
    for (const Port &other : state.ports)
      if (other.op != port.op)
        schedule(other.op);
  } else {
    requantizedPorts_[keyOf(port)] = type;
    record(Kind::Requantize, port, rule, type, causes);
  }
}

void StateStore::revise(Port port, QuantizedType type, Rule rule, ArrayRef<Port> causes) {
  mutableStateAt(port).type = type;
  record(Kind::Revise, port, rule, type, causes);
}

void StateStore::schedule(Operation *op) {
  worklist_.push_back(op);
  record(Kind::Schedule, {op});
}

void StateStore::drain(function_ref<bool(Operation *)> handle) {
  DenseSet<Operation *> handled;
  while (!worklist_.empty()) {
    cancelPoint();
    Operation *op = worklist_.back();
    worklist_.pop_back();
    record(Kind::Visit, {op});
    const size_t firstEvent = trace_.size();
    const bool wasHandled = handled.contains(op);
    const bool isHandled = wasHandled || handle(op);
    if (isHandled)
      handled.insert(op);

    ir::StepLog *log = ir::StepLog::of(op->getContext());
    if (!log)
      continue;
    SmallVector<std::string_view> rules;
    for (const Event &event : llvm::drop_begin(trace_, firstEvent))
      if (event.rule != Rule::None && !llvm::is_contained(rules, nameOf(event.rule)))
        rules.push_back(nameOf(event.rule));
    if (rules.empty())
      rules.push_back(wasHandled  ? "handled already"
                      : isHandled ? "nothing to add"
                                  : "waits for a neighbour");
    log->traceSize = trace_.size();
    log->add(llvm::join(rules, ", "), op->getLoc(), /*isWorklistItem=*/true);
  }
}

void StateStore::record(Kind kind, Port port, Rule rule, QuantizedType type,
                        ArrayRef<Port> causes) {
  const bool isAboutOp = kind == Kind::Schedule || kind == Kind::Visit;
  trace_.push_back({kind, port.id(), isAboutOp ? 0 : stateAt(port).number, rule, type,
                    llvm::map_to_vector<2>(causes, std::mem_fn(&Port::id))});
}

std::string_view nameOf(Rule rule) {
  constexpr std::array names = {
      "",           "calibrated",   "given", "weights",       "constant",
      "same scale", "fixed output", "bias",  "bias overflow", "symmetric weights",
      "width"};
  return names[static_cast<size_t>(rule)];
}

std::optional<Port> chooseSharedType(const StateStore &store, ArrayRef<Port> ports) {
  for (const bool mustBeImmutable : {true, false}) {
    std::optional<Port> soleOperand;
    std::optional<Port> soleResult;
    std::optional<Port> first;
    for (const Port &port : ports) {
      const State &state = store.stateAt(port);
      if (!state.type || (mustBeImmutable && !state.isImmutable))
        continue;
      if ((port.isResult ? port.op->getNumResults() : port.op->getNumOperands()) == 1)
        (port.isResult ? soleResult : soleOperand) = port;
      if (!first)
        first = port;
    }
    if (first)
      return soleOperand.value_or(soleResult.value_or(*first));
  }
  return std::nullopt;
}

} // namespace quantlens::propagation
