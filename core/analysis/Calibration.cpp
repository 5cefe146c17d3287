#include "core/analysis/Calibration.h"

#include "core/exec/Lowering.h"
#include "core/exec/SampleRunner.h"
#include "core/exec/simd/Simd.h"

namespace quantlens::analysis {
using exec::simd::Extent;

static void widen(Extent &extent, const Extent &other) {
  extent.min = std::min(extent.min, other.min);
  extent.max = std::max(extent.max, other.max);
}

static bool hasValues(const Extent &extent) {
  return extent.min <= extent.max;
}

llvm::DenseMap<mlir::Value, quant::Range>
calibrate(mlir::func::FuncOp function, const samples::Source &samples, const Job &job) {
  exec::Lowered lowered = exec::lower(function);
  const exec::Plan plan(std::move(lowered.program), job);
  exec::SampleRunner runner(plan, exec::openSamples(function, samples));

  std::vector extentsByWorker(runner.workerCount(), std::vector<Extent>(lowered.values.size()));
  runner.run(job, "Calibrating", [&](exec::SampleRunner::Turn turn) {
    turn.interpreter.run(
        std::move(turn.inputs), [&](exec::TensorId id, const exec::Tensor &tensor) {
          Extent &seen = extentsByWorker[turn.worker][id];
          if (tensor.type() != ElementType::Float32 || (plan.isConstant(id) && hasValues(seen)))
            return;
          const Extent extent = exec::simd::extentOf(tensor.values());
          if (extent.hasNaN)
            fail("tensor '{0}' holds NaN, so it has no range",
                 printable(plan.program().tensors[id].name));
          widen(seen, extent);
        });
  });

  llvm::DenseMap<mlir::Value, quant::Range> ranges;
  for (const auto [id, value] : llvm::enumerate(lowered.values)) {
    Extent extent;
    for (const std::vector<Extent> &extents : extentsByWorker)
      widen(extent, extents[id]);
    // Adding 0 turns -0 into 0: which of the two was seen first depends on the threads.
    if (hasValues(extent))
      ranges[value] = {extent.min + 0.0, extent.max + 0.0};
  }
  return ranges;
}

} // namespace quantlens::analysis
