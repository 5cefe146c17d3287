#pragma once

#include "core/exec/BufferPool.h"
#include "core/exec/Plan.h"
#include "core/support/Job.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quantlens::exec {

/// Sees each argument and each op's result as soon as it exists, also in called functions.
using Observer = llvm::function_ref<void(TensorId, const Tensor &)>;

/// Runs a plan on the calling thread, and keeps its state from one run to the next.
class Interpreter {
public:
  /// `job` is checked before each op. Copies of a pool share its buffers.
  explicit Interpreter(const Plan &plan, Job job = {}, BufferPool pool = {});

  /// The results of the program's first function. An Error names the op that failed.
  std::vector<Tensor> run(std::vector<Tensor> inputs, Observer observer = {});

  /// For running the first function op by op: assign a step's operands, execute it, read its
  /// results, and release its `lastUses`.
  void assign(TensorId id, Tensor tensor);
  void execute(const Plan::Step &step);
  const Tensor &valueOf(TensorId id) const { return values_[id]; }
  void release(llvm::ArrayRef<TensorId> tensors);

private:
  friend Call;

  std::vector<Tensor> invoke(size_t function, std::vector<Tensor> arguments);
  void observe(llvm::ArrayRef<TensorId> tensors) const;
  const TensorInfo &infoOf(TensorId id) const { return plan_.program().tensors[id]; }

  const Plan &plan_;
  Job job_;
  Observer observer_;
  BufferPool pool_;
  /// By id. Functions never recurse, so they can all share it.
  std::vector<Tensor> values_;
  State state_;
};

} // namespace quantlens::exec
