#include "core/exec/Cohort.h"

#include "core/exec/kernels/IntegerLayer.h"
#include "core/exec/simd/Simd.h"

namespace quantlens::exec {
namespace {
using Turns = std::span<const SampleRunner::Turn>;

/// More rows would be multiplied by another kernel, with other roundings.
constexpr int64_t largestCohort = simd::mostVectors;

/// Those of a float FULLY_CONNECTED whose only operand that varies is its input; or else null.
const Tensor *sharedWeightsOf(const Plan &plan, const Plan::Step &step) {
  const Op &op = *step.op;
  if (step.isFolded || op.name != "FULLY_CONNECTED" ||
      !llvm::all_of(llvm::drop_begin(op.inputs),
                    [&](TensorId id) { return id == noTensor || plan.isConstant(id); }))
    return nullptr;
  const Tensor &weights = plan.program().tensors[op.inputs[1]].value;
  return weights.type() == ElementType::Float32 && weights.rank() == 2 && weights.count() > 0
             ? &weights
             : nullptr;
}

/// Returns false, having done nothing, unless the step is a dense layer that each gives one row.
bool executeAsOne(const Plan &plan, const Plan::Step &step, Turns turns, BufferPool &pool) {
  const Tensor *weights = sharedWeightsOf(plan, step);
  if (!weights)
    return false;
  const TensorId input = step.op->inputs[0];
  const TensorId output = step.op->outputs[0];
  const int64_t units = weights->dim(0);
  const int64_t depth = weights->dim(1);
  Tensor rows = pool.allocate(ElementType::Float32, {std::ssize(turns), depth});
  for (const auto [index, turn] : llvm::enumerate(turns)) {
    const Tensor &row = turn.interpreter.valueOf(input);
    if (row.type() != ElementType::Float32 || row.count() != depth || row.rank() == 0 ||
        row.shape().back() != depth)
      return false;
    std::ranges::copy(row.values(), rows.writable() + index * depth);
  }

  Interpreter &first = turns.front().interpreter;
  const Tensor firstRow = first.valueOf(input);
  first.assign(input, rows);
  first.execute(step);
  first.assign(input, firstRow);

  const Tensor results = first.valueOf(output);
  const bool keepsRank = step.op->options.flag("keep_num_dims");
  for (const auto [index, turn] : llvm::enumerate(turns)) {
    Shape shape(keepsRank ? turn.interpreter.valueOf(input).rank() : 2, 1);
    shape.back() = units;
    turn.interpreter.assign(output, partOf(results, static_cast<int64_t>(index), shape));
  }
  return true;
}

} // namespace

size_t cohortSizeFor(const Plan &plan,
                     llvm::function_ref<std::optional<int64_t>(TensorId)> countOf) {
  if (plan.isStateful() || plan.program().functions.size() > 1)
    return 1;
  int64_t weightsRead = 0;
  int64_t valuesWritten = 0;
  for (const Plan::Step &step : plan.stepsOf(0)) {
    if (step.isFolded)
      continue;
    if (const Tensor *weights = sharedWeightsOf(plan, step);
        weights && countOf(step.op->inputs[0]) == weights->dim(1))
      weightsRead += weights->count();
    for (const TensorId output : step.op->outputs)
      valuesWritten += countOf(output).value_or(maxElementCount);
  }
  // So the values of a whole cohort are small beside the weights.
  return weightsRead / (2 * largestCohort) > valuesWritten ? largestCohort : 1;
}

void runCohort(const Plan &plan, Turns turns, Observer observer) {
  if (turns.size() == 1) {
    turns.front().interpreter.run(turns.front().inputs, observer);
    return;
  }
  for (const SampleRunner::Turn &turn : turns) {
    for (const auto [id, input] :
         llvm::zip_equal(plan.program().functions[0].inputs, turn.inputs)) {
      turn.interpreter.assign(id, input);
      observer(id, input);
    }
  }
  BufferPool pool;
  for (const Plan::Step &step : plan.stepsOf(0)) {
    const bool isDone = executeAsOne(plan, step, turns, pool);
    for (const SampleRunner::Turn &turn : turns) {
      if (!isDone)
        turn.interpreter.execute(step);
      for (const TensorId output : step.op->outputs)
        observer(output, turn.interpreter.valueOf(output));
      turn.interpreter.release(step.lastUses);
    }
  }
}

} // namespace quantlens::exec
