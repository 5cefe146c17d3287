#include "core/exec/Interpreter.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace quantlens::exec {
namespace {

/// Treats subnormal floats as zero, as TensorFlow Lite does: some CPUs take a hundred times longer
/// over them.
class SubnormalsAsZero {
#ifdef __SSE__
public:
  SubnormalsAsZero() { _mm_setcsr(saved_ | flushResults | flushOperands); }
  ~SubnormalsAsZero() { _mm_setcsr(saved_); }

private:
  static constexpr unsigned flushResults = 0x8000;
  static constexpr unsigned flushOperands = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

} // namespace

Interpreter::Interpreter(const Plan &plan, Job job) : plan_(plan), job_(std::move(job)) {
  values_.reserve(plan.program().tensors.size());
  for (const TensorInfo &tensor : plan.program().tensors)
    values_.push_back(tensor.value);
}

std::vector<Tensor> Interpreter::run(std::vector<Tensor> inputs, Observer observer) {
  [[maybe_unused]] const SubnormalsAsZero subnormalsAsZero;
  observer_ = observer;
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
    if (!step.isFolded)
      execute(step);
    observe(step.op->outputs);
    for (const TensorId id : step.lastUses)
      values_[id] = {};
  }

  std::vector<Tensor> results;
  results.reserve(body.outputs.size());
  for (const TensorId id : body.outputs)
    results.push_back(values_[id]);
  return results;
}

void Interpreter::execute(const Plan::Step &step) {
  job_.throwIfCancelled();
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

void Interpreter::observe(llvm::ArrayRef<TensorId> tensors) const {
  if (observer_)
    for (const TensorId id : tensors)
      observer_(id, values_[id]);
}

} // namespace quantlens::exec
