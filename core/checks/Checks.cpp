#include "core/checks/Families.h"
#include "core/ir/Constants.h"
#include "core/ir/Signatures.h"
#include "core/snapshot/ReferenceDoubt.h"
#include "core/support/Parallel.h"

namespace quantlens::checks {
using namespace mlir;

static void checkFunction(func::FuncOp function, Report &report, const Job &job) {
  const bool isFinished = !report.circumstances().isUnfinished;
  for (const Value input : function.getArguments())
    checkTensor(TensorView(input), report);
  for (Operation &operation : function.front().without_terminator()) {
    job.throwIfCancelled();
    if (!ir::isOperator(&operation)) {
      if (!isa<ir::quantfork::StatsOp>(operation))
        checkTensor(TensorView(operation.getResult(0)), report);
      continue;
    }
    const OpView op(&operation);
    for (const TensorView &result : op.results)
      checkTensor(result, report);
    checkKernel(op, report);
    checkWeights(op, report);
    checkRanges(op, report);
    checkLayer(op, report);
    if (isFinished) {
      checkCast(op, report);
      checkPortability(op, report);
    }
  }
  checkShapes(function, report);
  if (isFinished) {
    checkFloatOps(function, report);
    checkBoundary(function, report);
  }
}

snapshot::Findings check(ModuleOp module, const Circumstances &given, const Job &job) {
  const CancelScope cancellable(job);
  Circumstances circumstances = given;
  const std::string doubt = given.comparison ? doubtAboutReference(*given.comparison) : "";
  if (!doubt.empty())
    circumstances.comparison = nullptr;
  Report report(module, circumstances);
  checkSamples(module, report);
  checkSignatures(module, report);
  for (const func::FuncOp function : ir::subgraphsOf(module))
    checkFunction(function, report, job);
  checkStorage(module, report);
  if (circumstances.isUnfinished)
    for (const char *id : {"float-island", "redundant-requantize", "flex-or-custom-op",
                           "op-version-too-new", "target-unsupported"})
      report.skip(id, "the pipeline has not finished");
  if (!circumstances.comparison)
    for (const char *id : {"activation-clipped", "range-underused", "high-error-op"})
      report.skip(id, !doubt.empty()         ? doubt
                      : circumstances.survey ? "the model has not been run on the samples"
                                             : "it needs samples");
  return report.finish();
}

} // namespace quantlens::checks
