#pragma once

#include "core/snapshot/Snapshot.h"

namespace quantlens::snapshot {

/// One link in the answer to "why this scale?".
struct Cause {
  enum class Kind : uint8_t {
    // Sources, at which a chain ends.
    CalibratedRange,
    TrainedRange,
    /// Calibrated or trained: a file that was quantized elsewhere does not say which.
    StoredRange,
    Constant,
    FixedOutput,
    UserChoice,
    // Links to the causes that follow.
    SameScale,
    Bias,
    BiasOverflow,
    SymmetricWeights,
    Signedness,
  };

  Kind kind = Kind::StoredRange;
  /// A sentence about `tensor`, such as "It was calibrated to the range -1 to 6."
  std::string text;
  std::string tensor;
  /// Where to look; it may be gone from the current step.
  NodeId node = 0;
  /// Rises by one only where a chain forks. A cause explains the nearest earlier one that is not a
  /// source and is not deeper.
  int depth = 0;
  /// Worked out from the ops' constraints, as nothing was recorded.
  bool isInferred = false;

  bool isSource() const { return kind <= Kind::UserChoice; }
};

/// Empty for a tensor that is not quantized and not next to a cast.
using Causes = std::vector<Cause>;

} // namespace quantlens::snapshot
