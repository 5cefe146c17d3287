#include "core/exec/Run.h"

#include "core/exec/Lowering.h"
#include "core/exec/Pruning.h"
#include "core/exec/SampleRunner.h"
#include "core/formats/samples/NpyHeader.h"
#include "core/formats/samples/NpzWriter.h"

namespace quantlens::exec {
namespace {

/// The arrays of the output file, and the tensors that fill them.
struct Columns {
  Columns(const Program &program, bool allTensors) : byTensor(program.tensors.size()) {
    const Function &function = program.functions.front();
    std::vector<TensorId> wanted = allTensors ? std::vector<TensorId>() : function.outputs;
    for (const Op &op : function.ops)
      if (allTensors && op.name != rangeOpName)
        llvm::append_range(wanted, op.outputs);

    // Two share a name only if the graph writes one tensor twice; its last value counts.
    std::map<std::string, size_t> byName;
    for (const TensorId id : wanted) {
      const TensorInfo &info = program.tensors[id];
      if (!samples::hasNpyType(info.type))
        continue;
      const auto [entry, isNew] = byName.try_emplace(info.name, names.size());
      if (isNew)
        names.push_back(info.name);
      byTensor[id] = entry->second;
    }
  }

  std::vector<std::string> names;
  std::vector<std::optional<size_t>> byTensor;
};

} // namespace

std::vector<std::string> writeOutputs(mlir::func::FuncOp function, const samples::Source &samples,
                                      const std::filesystem::path &npz, bool allTensors,
                                      const Job &job) {
  Program program = lower(function).program;
  std::vector<std::string> leftOut = describeCauses(program, leaveOutUnrunnable(program));
  const Columns columns(program, allTensors);
  if (columns.names.empty() && !leftOut.empty())
    throw Error(leftOut.front());
  const Plan plan(std::move(program), job);
  SampleRunner runner(plan, openSamples(function, samples));

  samples::writeNpz(npz, columns.names, runner.sampleCount(), [&](samples::PutSample put) {
    runner.run(job, "Running", [&](SampleRunner::Turn turn) {
      std::vector<samples::Array> arrays(columns.names.size());
      const auto keep = [&](TensorId id, const Tensor &tensor) {
        if (const std::optional<size_t> column = columns.byTensor[id])
          arrays[*column] = {tensor.type(), tensor.shape().vec(), tensor.bytes()};
      };
      const std::vector<Tensor> outputs = turn.interpreter.run(std::move(turn.inputs), keep);
      // An output that is a constant is no op's result.
      for (const auto [id, output] : llvm::zip_equal(plan.program().functions[0].outputs, outputs))
        keep(id, output);
      put(turn.sample, arrays);
    });
  });
  return leftOut;
}

} // namespace quantlens::exec
