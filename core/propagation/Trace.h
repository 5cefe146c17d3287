#pragma once

#include "core/ir/Types.h"

#include <vector>

namespace quantlens::propagation {

/// An operand or result by its op's id, so that it outlives the op.
struct PortId {
  uint32_t op = 0;
  uint32_t index = 0;
  bool isResult = false;

  bool operator==(const PortId &) const = default;
};

/// Why a port has its type.
enum class Rule : uint8_t {
  None,
  /// A volatile Q gave it, as made from a calibrated range.
  Calibrated,
  /// A Q from training or from the user gave it, or it was quantized already.
  Given,
  /// The contents of a weight operand.
  Weights,
  /// The contents of any other constant.
  Constant,
  SameScale,
  FixedOutput,
  Bias,
  /// The weights' scale was raised so that the bias fits.
  BiasOverflow,
  /// The kernel needs weights around zero, but these are computed and have another type.
  SymmetricWeights,
  /// The op has activations of 16 bits and its neighbour of 8, or the other way round.
  Width,
};

/// "same scale", "bias".
std::string_view nameOf(Rule rule);

struct Event {
  enum class Kind : uint8_t {
    /// `port` takes part; ports with the same `state` share it.
    Declare,
    /// `port` starts immutable with `type`.
    Seed,
    /// The op of `port` goes on top of the worklist.
    Schedule,
    /// It is taken off the top and handled.
    Visit,
    /// The empty state at `port` takes `type`.
    Fill,
    /// `port` needs `type`, whatever its state has.
    Requantize,
    /// The state of a constant changes to `type`.
    Revise,
  };

  Kind kind;
  PortId port;
  /// Numbers the states of one trace.
  uint32_t state = 0;
  Rule rule = Rule::None;
  ir::QuantizedType type;
  /// The ports whose types the rule read.
  llvm::SmallVector<PortId, 2> causes;
};

/// All that propagation did, in order: enough to rebuild its state after any event.
using Trace = std::vector<Event>;

} // namespace quantlens::propagation
