#include "core/exec/Plan.h"

#include "core/exec/Interpreter.h"

#include <unordered_set>

namespace quantlens::exec {

Plan::Plan(Program program, const Job &job) : program_(std::move(program)) {
  selectKernels();
  foldConstants(job);
  for (const auto [function, steps] : llvm::zip_equal(program_.functions, steps_))
    findLastUses(function, steps);
}

bool Plan::isConstant(TensorId tensor) const {
  return program_.tensors[tensor].value && !program_.tensors[tensor].isVariable;
}

void Plan::selectKernels() {
  for (const Function &function : program_.functions) {
    std::deque<Step> &steps = steps_.emplace_back();
    for (const Op &op : function.ops) {
      Step &step = steps.emplace_back();
      step.op = &op;
      step.kernel = concerning(program_.describe(op) + " cannot be executed",
                               [&] { return &selectKernel(op, program_); });
      isStateful_ |= step.kernel->isStateful;
    }
  }
}

void Plan::foldConstants(const Job &job) {
  Interpreter interpreter(*this, job);
  const auto isKnown = [&](TensorId tensor) { return tensor == noTensor || isConstant(tensor); };
  for (std::deque<Step> &steps : steps_) {
    for (Step &step : steps) {
      if (step.kernel->isStateful || !step.op->callees.empty() ||
          !llvm::all_of(step.op->inputs, isKnown))
        continue;
      interpreter.execute(step);
      for (const TensorId output : step.op->outputs)
        program_.tensors[output].value = interpreter.valueOf(output);
      step.isFolded = true;
    }
  }
}

void Plan::findLastUses(const Function &function, std::deque<Step> &steps) const {
  std::unordered_set<TensorId> usedLater(function.outputs.begin(), function.outputs.end());
  for (Step &step : llvm::reverse(steps))
    for (const TensorId tensor : llvm::concat<const TensorId>(step.op->inputs, step.op->outputs))
      if (tensor != noTensor && !program_.tensors[tensor].value && usedLater.insert(tensor).second)
        step.lastUses.push_back(tensor);
}

} // namespace quantlens::exec
