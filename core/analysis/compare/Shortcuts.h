#pragma once

#include "core/analysis/compare/Pair.h"
#include "core/exec/Interpreter.h"
#include "core/exec/ResultMemory.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::analysis {

/// What lets a network run only the steps downstream of a change: the tensors that are wanted of
/// it, and those that it leaves in memory for the next run. All threads share one.
struct Shortcuts {
  /// Null to run every step.
  exec::ResultMemory *memory = nullptr;
  /// These three by tensor.
  std::vector<exec::Fingerprint> fingerprints;
  std::vector<bool> isWanted;
  std::vector<bool> isKept;
};

struct PairShortcuts {
  Shortcuts reference;
  Shortcuts quantized;
};

/// Both networks keep their outputs, and the quantized one also the tensors at some narrow places,
/// as far as half the memory's budget goes. A stateful network gets no shortcuts.
PairShortcuts shortcutsFor(const Pair &pair, exec::ResultMemory *memory, size_t sampleCount);

/// One thread's way through a network for one sample after another.
class Route {
public:
  Route(const Network &network, const Shortcuts &shortcuts)
      : network_(network), shortcuts_(shortcuts) {}

  /// Looks up what is known of the sample.
  void start(exec::Fingerprint sample);
  /// Gives the interpreter those results of the step that are needed, from memory if it can.
  void take(size_t step, exec::Interpreter &interpreter);

private:
  const Network &network_;
  const Shortcuts &shortcuts_;
  exec::Fingerprint sample_;
  /// By step.
  std::vector<bool> mustRun_;
  llvm::DenseMap<TensorId, exec::Tensor> recalled_;
};

} // namespace quantlens::analysis
