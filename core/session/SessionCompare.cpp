#include "core/session/SessionImpl.h"

#include "core/analysis/Compare.h"
#include "core/exec/ResultMemory.h"
#include "core/ir/TensorInfo.h"
#include "core/support/Error.h"
#include "core/support/Parallel.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
using snapshot::Comparison;
using snapshot::Detail;

static bool holdsQuantizedTensors(ModuleOp module) {
  const auto isQuantized = [](mlir::Value value) {
    const std::optional<quant::Params> params = ir::paramsOf(value);
    return params && params->scales != std::vector{0.0};
  };
  return module
      .walk([&](mlir::Operation *op) {
        return llvm::any_of(op->getOperands(), isQuantized) ? mlir::WalkResult::interrupt()
                                                            : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

Comparison Session::Impl::compareWithReference(ModuleOp module, Detail detail,
                                               const Job &job) const {
  if (samples.empty())
    fail("{0}: measuring the error needs samples", model.string());
  job.report("Preparing the comparison");
  const CancelScope cancellable(job);
  const OwningOpRef<ModuleOp> original = runnableCopyOf(imported(), beforeExecution, job);
  const OwningOpRef<ModuleOp> changed =
      module == imported() ? nullptr : runnableCopyOf(module, beforeExecution, job);
  analysis::ComparedFunctions functions{entryFunction(*original, recipe.signature)};
  functions.quantized = changed ? entryFunction(*changed, recipe.signature) : functions.original;
  if (reference)
    functions.reference = reference->entryFunction(runnableReference.get(), recipe.signature);
  else if (!holdsQuantizedTensors(*original))
    functions.reference = functions.original;
  return concerning(model.string(), [&] {
    return analysis::compare(functions, samples, detail, results.get(), job);
  });
}

void Session::Impl::addMeasurements(State &state) const {
  if (reference)
    state.reference = reference->model;
  state.comparison = measurements.find(state.snapshot, recipe.signature, Detail::Layers);
  for (const auto [entry, step] : llvm::zip(history.entries(), state.steps))
    if (const auto measured =
            measurements.find(entry.end.snapshot, recipe.signature, Detail::Outputs))
      step.outputSqnrDb = measured->outputSqnrDb;
}

void Session::setReference(const std::filesystem::path &model, const Job &job) {
  Impl &self = *impl_;
  std::unique_ptr<Impl> reference;
  OwningOpRef<ModuleOp> runnable;
  if (!model.empty()) {
    job.report("Reading the reference");
    reference = std::make_unique<Impl>(
        model, formats::ImportOptions{.signature = self.recipe.signature}, job);
    runnable = reference->runnableCopyOf(reference->imported(), beforeExecution, job);
    reference->entryFunction(*runnable, self.recipe.signature);
  }
  // The module goes first, as the context that it lives in goes with the other.
  self.runnableReference = std::move(runnable);
  self.reference = std::move(reference);
  self.measurements.clear();
}

std::shared_ptr<const Comparison> Session::compare(Detail detail, const Job &job) {
  Impl &self = *impl_;
  const Measurements::Place place = self.history.snapshot();
  if (auto known = self.measurements.find(place, self.recipe.signature, detail))
    return known;
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  return self.measurements.add(place, self.recipe.signature, detail,
                               self.compareWithReference(self.history.module(), detail, job));
}

void Session::rememberResults(size_t budget) {
  impl_->results = std::make_shared<exec::ResultMemory>(budget);
}

void Session::measureSteps(const Job &job) {
  Impl &self = *impl_;
  self.history.snapshot();
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  // The last first: that is the figure that the user waits for.
  for (const HistoryEntry &entry : llvm::reverse(self.history.entries()))
    if (!self.measurements.find(entry.end.snapshot, self.recipe.signature, Detail::Outputs))
      self.measurements.add(entry.end.snapshot, self.recipe.signature, Detail::Outputs,
                            self.compareWithReference(*entry.end.module, Detail::Outputs, job));
}

} // namespace quantlens::session
