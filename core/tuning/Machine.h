#pragma once

#include "core/exec/Interpreter.h"
#include "core/tuning/Candidate.h"
#include "core/tuning/Samples.h"

#include <llvm/ADT/DenseMap.h>

namespace quantlens::tuning {

/// The activations of one sample.
using Values = llvm::DenseMap<TensorId, Tensor>;

/// Runs a float program op by op on values that the caller keeps, on any worker.
class Machine {
public:
  /// Machines that share `pools`, one for each worker, reuse each other's buffers.
  Machine(exec::Program program, const Job &job, std::vector<exec::BufferPool> pools = {});

  const std::vector<exec::BufferPool> &pools() const { return pools_; }
  llvm::ArrayRef<TensorId> lastUsesOf(size_t op) const { return plan_.stepsOf(0)[op].lastUses; }

  Values start(const Sample &sample) const;
  /// Adds the op's results to `values`. An operand that is not there comes from `fallback`.
  void execute(size_t worker, size_t op, Values &values, const Values &fallback = Values());
  /// Every activation of the sample.
  Values runKeepingAll(size_t worker, const Sample &sample);
  void run(size_t worker, const Sample &sample, exec::Observer observer);
  Tensor rounded(size_t worker, const Tensor &tensor, Grid grid);
  /// Also finds constants.
  const Tensor &valueOf(TensorId tensor, const Values &values, const Values &fallback) const;

private:
  exec::Plan plan_;
  std::vector<exec::BufferPool> pools_;
  std::deque<exec::Interpreter> interpreters_;
};

} // namespace quantlens::tuning
