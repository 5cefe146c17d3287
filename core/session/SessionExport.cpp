// Writing the model, a part of it, or its values.

#include "core/session/SessionImpl.h"

#include "core/checks/Checks.h"
#include "core/exec/Lowering.h"
#include "core/exec/Pruning.h"
#include "core/exec/Run.h"
#include "core/formats/ModelFile.h"
#include "core/ir/OpVersion.h"
#include "core/session/CutOut.h"
#include "core/session/PassRunner.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Comparison.h"
#include "core/snapshot/ExportSummary.h"
#include "core/support/Error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
using namespace snapshot;
namespace fs = std::filesystem;

namespace {

Overview overviewOf(ModuleOp module, const Snapshot &snapshot, uint64_t bytes) {
  Overview overview = overviewOf(snapshot);
  overview.bytes = bytes;
  if (const llvm::VersionTuple release = ir::releaseNeededBy(module); !release.empty())
    overview.minRuntime = release.getAsString();
  return overview;
}

void addErrors(ModuleOp module, ExportSummary &summary, const Job &job) {
  job.report("Checking the model");
  try {
    summary.errors = checks::check(module, {summary.target}, job).found;
  } catch (const Error &error) {
    // A model that is too broken to be checked may still be worth passing on.
    summary.checkFault = error.what();
  }
  std::erase_if(summary.errors,
                [](const Finding &finding) { return finding.severity != Severity::Error; });
  for (Finding &finding : summary.errors)
    finding.fixes.clear();
}

void addOutputError(const State &state, ExportSummary &summary) {
  summary.isFromRandomInputs = state.samples.isRandom();
  if (state.comparison) {
    summary.outputSqnrDb = state.comparison->outputSqnrDb;
    summary.isAgainstTwin = state.comparison->isAgainstTwin;
  } else if (!state.inside) {
    summary.outputSqnrDb = state.steps[state.current].outputSqnrDb;
  }
}

} // namespace

void Session::exportModel(const fs::path &path, bool acceptLosses, const Job &job) {
  exportModel(ExportRequest{path, acceptLosses}, job);
}

ExportSummary Session::exportModel(const ExportRequest &request, const Job &job) {
  Impl &self = *impl_;
  const bool isTflite = formats::outputFormatOf(request.path) == formats::Format::Tflite;
  const State now = state();
  refuseToOverwrite(now, request.path, request.mayReplaceModel && !request.part);
  if (isTflite && !now.exportLosses.empty() && !request.acceptLosses)
    fail("{0}: not written, because it would lack {1}", request.path.string(),
         llvm::join(now.exportLosses, "; "));

  job.report("Writing the model");
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  ModuleOp source = self.history.module();
  OwningOpRef<ModuleOp> piece;
  if (request.part) {
    const mlir::func::FuncOp entry = self.entryFunction(source, self.recipe.signature);
    piece = concerning(self.model.string(), [&] { return cutOut(entry, *request.part); });
    source = *piece;
  }
  const OwningOpRef<ModuleOp> copy =
      isTflite ? self.runnableCopyOf(source, beforeExport, job) : source.clone();
  // An untouched model keeps even its stale versions.
  if (now.current > 0 || (isTflite && self.startsWithLowering))
    runPipeline(*copy, "tfl-update-versions", {}, job);

  ExportSummary summary{.wasReadBack = isTflite, .target = request.target};
  std::shared_ptr<const Snapshot> opened;
  if (!request.part) {
    opened = self.history.entries().front().end.snapshot;
    if (!opened)
      opened = std::make_shared<const Snapshot>(takeSnapshot(self.imported(), job));
    summary.before = overviewOf(self.imported(), *opened, self.modelBytes);
    summary.isAgainstTwin = self.cameQuantized && now.reference.empty();
    addOutputError(now, summary);
  }
  // The checks read all weights, so they get the copy, which the file must then be found to equal.
  if (isTflite)
    addErrors(*copy, summary, job);
  formats::writeModel(*copy, request.path, job, [&](ModuleOp written, size_t bytes) {
    const Snapshot result = takeSnapshot(written, job);
    summary.after = overviewOf(written, result, bytes);
    summary.ports = comparePorts(opened.get(), result);
  });
  return summary;
}

void Session::writePartInputs(const Part &part, const fs::path &npz, const Job &job) {
  const Impl &self = *impl_;
  if (self.samples.empty())
    fail("{0}: the values of a part's inputs need samples", self.model.string());
  refuseToOverwrite(state(), npz);
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  const OwningOpRef<ModuleOp> probe = self.history.module().clone();
  const mlir::func::FuncOp entry = self.entryFunction(*probe, self.recipe.signature);
  const std::string graph =
      concerning(self.model.string(), [&] { return exposeInputs(entry, part).getName().str(); });
  OwningOpRef<ModuleOp> runnable = self.runnableCopyOf(*probe, beforeExecution, job);
  concerning(self.model.string(), [&] {
    auto function = runnable->lookupSymbol<mlir::func::FuncOp>(graph);
    exec::Program program = exec::lower(function).program;
    const std::vector<exec::OmittedOp> omitted = exec::leaveOutUnrunnable(program);
    if (program.functions.front().outputs.size() < function.getNumResults())
      fail("the part's inputs have no values: {0}", exec::describeCauses(program, omitted).front());
    exec::writeOutputs(function, self.samples, npz, /*allTensors=*/false, job);
  });
}

std::vector<std::string> Session::writeOutputs(const fs::path &npz, bool allTensors,
                                               const Job &job) {
  const Impl &self = *impl_;
  if (self.samples.empty())
    fail("{0}: running the model needs samples", self.model.string());
  refuseToOverwrite(state(), npz);
  std::vector<std::string> leftOut;
  self.withRunnableCopy(beforeExecution, job, [&](ModuleOp runnable) {
    const mlir::func::FuncOp entry = self.entryFunction(runnable, self.recipe.signature);
    concerning(self.model.string(),
               [&] { leftOut = exec::writeOutputs(entry, self.samples, npz, allTensors, job); });
  });
  return leftOut;
}

void checkExportName(const fs::path &path) {
  formats::outputFormatOf(path);
  std::error_code code;
  if (!fs::is_directory(fs::absolute(path).parent_path(), code))
    fail("{0}: cannot be written: its folder does not exist", path.string());
}

} // namespace quantlens::session
