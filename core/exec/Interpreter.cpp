#include "core/exec/Interpreter.h"

#include "core/exec/Subnormals.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::exec {

Interpreter::Interpreter(const Plan &plan, Job job, BufferPool pool)
    : plan_(plan), job_(std::move(job)), pool_(std::move(pool)) {
  values_.reserve(plan.program().tensors.size());
  for (const TensorInfo &tensor : plan.program().tensors)
    values_.push_back(tensor.value);
}

std::vector<Tensor> Interpreter::run(std::vector<Tensor> inputs, Observer observer) {
  observer_ = observer;
  const llvm::scope_exit forget([&] { observer_ = {}; });
  return invoke(0, std::move(inputs));
}

std::vector<Tensor> Interpreter::invoke(size_t function, std::vector<Tensor> arguments) {
  job_.throwIfCancelled();
  const Function &body = plan_.program().functions[function];
  if (arguments.size() != body.inputs.size())
    fail("a subgraph with {0} is given {1}", formatCount(body.inputs.size(), "input"),
         arguments.size());
  for (const auto [id, argument] : llvm::zip_equal(body.inputs, arguments))
    assign(id, std::move(argument));
  observe(body.inputs);

  for (const Plan::Step &step : plan_.stepsOf(function)) {
    execute(step);
    observe(step.op->outputs);
    release(step.lastUses);
  }

  std::vector<Tensor> results;
  results.reserve(body.outputs.size());
  for (const TensorId id : body.outputs)
    results.push_back(values_[id]);
  return results;
}

void Interpreter::execute(const Plan::Step &step) {
  if (step.isFolded)
    return;
  job_.throwIfCancelled();
  [[maybe_unused]] const SubnormalsAsZero subnormalsAsZero;
  Call call(*this, *step.op, step.cache);
  try {
    step.kernel->run(call);
  } catch (const Error &error) {
    fail("{0}: {1}", plan_.program().describe(*step.op), error.what());
  } catch (const std::bad_alloc &) {
    fail("{0}: there is not enough memory", plan_.program().describe(*step.op));
  }
}

void Interpreter::assign(TensorId id, Tensor tensor) {
  const TensorInfo &info = infoOf(id);
  if (tensor.type() != info.type)
    fail("tensor '{0}' is {1}, but is given {2} values", printable(info.name), nameOf(info.type),
         nameOf(tensor.type()));
  values_[id] = std::move(tensor);
}

void Interpreter::release(llvm::ArrayRef<TensorId> tensors) {
  for (const TensorId id : tensors)
    values_[id] = {};
}

void Interpreter::observe(llvm::ArrayRef<TensorId> tensors) const {
  if (observer_)
    for (const TensorId id : tensors)
      observer_(id, values_[id]);
}

} // namespace quantlens::exec
