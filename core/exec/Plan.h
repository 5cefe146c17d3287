#pragma once

#include "core/exec/Kernel.h"
#include "core/support/Job.h"

#include <deque>

namespace quantlens::exec {

/// A program with a kernel for each op and a lifetime for each tensor. Threads share one plan.
class Plan {
public:
  struct Step {
    const Op *op = nullptr;
    const Kernel *kernel = nullptr;
    /// Its results come from constants alone, so they are computed once.
    bool isFolded = false;
    /// The tensors that no later step reads.
    std::vector<TensorId> lastUses;
    mutable KernelCache cache;
  };

  /// Throws an Error that names the first op that cannot be executed.
  explicit Plan(Program program, const Job &job = {});
  Plan(const Plan &) = delete;

  /// The results of folded steps are constants in it.
  const Program &program() const { return program_; }
  const std::deque<Step> &stepsOf(size_t function) const { return steps_[function]; }
  bool isConstant(TensorId tensor) const;
  /// A sample's results depend on the samples before it.
  bool isStateful() const { return isStateful_; }

private:
  void selectKernels();
  void foldConstants(const Job &job);
  void findLastUses(const Function &function, std::deque<Step> &steps) const;

  Program program_;
  std::deque<std::deque<Step>> steps_;
  bool isStateful_ = false;
};

} // namespace quantlens::exec
