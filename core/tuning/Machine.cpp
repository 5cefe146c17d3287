#include "core/tuning/Machine.h"

#include "core/support/Parallel.h"

namespace quantlens::tuning {

Machine::Machine(exec::Program program, const Job &job, std::vector<exec::BufferPool> pools)
    : plan_(std::move(program), job), pools_(std::move(pools)) {
  pools_.resize(workerCount());
  for (const exec::BufferPool &pool : pools_)
    interpreters_.emplace_back(plan_, job, pool);
}

Values Machine::start(const Sample &sample) const {
  Values values;
  for (const auto [id, input] :
       llvm::zip_equal(plan_.program().functions.front().inputs, sample.inputs))
    values[id] = input;
  return values;
}

const Tensor &Machine::valueOf(TensorId tensor, const Values &values,
                               const Values &fallback) const {
  for (const Values *known : {&values, &fallback})
    if (const auto found = known->find(tensor); found != known->end())
      return found->second;
  return plan_.program().tensors[tensor].value;
}

void Machine::execute(size_t worker, size_t op, Values &values, const Values &fallback) {
  const exec::Plan::Step &step = plan_.stepsOf(0)[op];
  exec::Interpreter &interpreter = interpreters_[worker];
  llvm::SmallVector<TensorId> lent;
  for (const TensorId input : step.op->inputs) {
    if (input != exec::noTensor && !plan_.program().tensors[input].value) {
      interpreter.assign(input, valueOf(input, values, fallback));
      lent.push_back(input);
    }
  }
  interpreter.execute(step);
  for (const TensorId output : step.op->outputs)
    values[output] = interpreter.valueOf(output);
  interpreter.release(lent);
  if (!step.isFolded)
    interpreter.release(step.op->outputs);
}

Values Machine::runKeepingAll(size_t worker, const Sample &sample) {
  Values values = start(sample);
  for (size_t op = 0; op < plan_.stepsOf(0).size(); ++op)
    execute(worker, op, values);
  return values;
}

void Machine::run(size_t worker, const Sample &sample, exec::Observer observer) {
  interpreters_[worker].run(sample.inputs, observer);
}

Tensor Machine::rounded(size_t worker, const Tensor &tensor, Grid grid) {
  Tensor result = pools_[worker].allocate(ElementType::Float32, tensor.shape());
  grid.apply(tensor, result);
  return result;
}

} // namespace quantlens::tuning
