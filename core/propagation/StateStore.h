#pragma once

#include "core/propagation/Trace.h"

#include <mlir/IR/Operation.h>

#include <deque>

namespace quantlens::propagation {

struct Port {
  mlir::Operation *op = nullptr;
  unsigned index = 0;
  bool isResult = false;

  static Port operand(mlir::Operation *op, unsigned index) { return {op, index, false}; }
  static Port result(mlir::Operation *op, unsigned index) { return {op, index, true}; }

  mlir::Value value() const { return isResult ? op->getResult(index) : op->getOperand(index); }
  PortId id() const;
};

/// What is known about one value, shared by its producer and all its consumers.
struct State {
  mlir::Value value;
  uint32_t number = 0;
  /// Null while it is empty.
  ir::QuantizedType type;
  /// The type was there from the start.
  bool isImmutable = false;
  llvm::SmallVector<Port, 2> ports;
};

/// The states of a function's ports and the worklist of its ops. Every change goes into the trace.
class StateStore {
public:
  explicit StateStore(Trace &trace) : trace_(trace) {}

  /// Gives the port a state: that of its value or, with `isPrivate`, one of its own. A constant can
  /// take another type for each user, so its ports are private.
  void declare(Port port, bool isPrivate = false);
  /// Makes an empty state immutable with `type`; a filled one treats it like any other need.
  void seed(Port port, ir::QuantizedType type, Rule rule);

  bool has(Port port) const { return stateOfPort_.contains(keyOf(port)); }
  /// Throws std::logic_error for a port that was not declared.
  const State &stateAt(Port port) const { return mutableStateAt(port); }
  /// The type that the op sees there. Where it is not the state's, a requantize lies between: on
  /// the value's input for a result, on its output for an operand.
  ir::QuantizedType typeAt(Port port) const;

  /// Fills an empty state and schedules its other ops. A filled state is never overwritten: another
  /// type is recorded as a requantize.
  void require(Port port, ir::QuantizedType type, Rule rule, llvm::ArrayRef<Port> causes = {});
  /// Overwrites a private state.
  void revise(Port port, ir::QuantizedType type, Rule rule, llvm::ArrayRef<Port> causes);

  void schedule(mlir::Operation *op);
  /// Hands out the op that was scheduled last, until there is none. Once `handle` has returned true
  /// for an op it is not called for it again. Each item is a step in the debugger.
  void drain(llvm::function_ref<bool(mlir::Operation *)> handle);

  /// In the order of declaration.
  const std::deque<State> &states() const { return states_; }

private:
  static const void *keyOf(Port port);
  State &mutableStateAt(Port port) const;
  void record(Event::Kind kind, Port port, Rule rule = Rule::None, ir::QuantizedType type = {},
              llvm::ArrayRef<Port> causes = {});

  Trace &trace_;
  std::deque<State> states_;
  llvm::DenseMap<mlir::Value, State *> stateOfValue_;
  llvm::DenseMap<const void *, State *> stateOfPort_;
  llvm::DenseMap<const void *, ir::QuantizedType> requantizedPorts_;
  std::vector<mlir::Operation *> worklist_;
};

/// The port whose type all of a same-scale op's `ports` take; nothing while all are empty.
std::optional<Port> chooseSharedType(const StateStore &store, llvm::ArrayRef<Port> ports);

} // namespace quantlens::propagation
