#include "app/cli/WhyReport.h"
#include "app/cli/Work.h"
#include "core/report/ComparisonReport.h"
#include "core/session/SessionFile.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::cli {
using snapshot::Detail;

constexpr size_t worstLayersShown = 15;

static bool hasQuantizedTensors(const snapshot::Snapshot &model) {
  return llvm::any_of(model.graphs, [](const snapshot::Graph &graph) {
    return llvm::any_of(graph.tensors, isQuantized);
  });
}

/// The quantized model is the one to open, whichever way round the two were given.
static Arguments withQuantizedFirst(Arguments arguments) {
  const auto isQuantized = [](const std::string &model) {
    if (session::isSessionFile(model) && session::readSession(model).current > 0)
      return true;
    return hasQuantizedOps(*session::Session(modelOf(model)).state().snapshot);
  };
  if (!arguments.otherModel.empty() &&
      (isQuantized(arguments.otherModel) || !isQuantized(arguments.model)))
    std::swap(arguments.model, arguments.otherModel);
  return arguments;
}

Status compare(const Arguments &given) {
  for (const std::string &path : given.reports)
    report::checkReportName(path);
  const Arguments arguments = withQuantizedFirst(given);
  Work work(arguments);
  if (arguments.otherModel.empty() && !hasQuantizedTensors(*work.session.state().snapshot))
    fail("{0}: nothing in it is quantized; name the quantized model after it", arguments.model);
  work.requireSamples("comparing");
  if (!arguments.otherModel.empty())
    work.session.setReference(modelOf(arguments.otherModel), work.progress.job());
  const session::State state = work.session.state();
  for (const std::string &path : arguments.reports)
    session::refuseToOverwrite(state, path);
  const auto comparison = work.session.compare(
      arguments.exhaustive ? Detail::Exhaustive : Detail::Layers, work.progress.job());
  work.progress.clear();

  const report::ComparisonReport report{
      *comparison, arguments.model, state.reference.string(), work.sampleContents.remarks,
      report::signatureAmongSeveral(*state.snapshot, work.recipe.signature)};
  for (const std::string &path : arguments.reports)
    report::writeReport(report, path);
  if (arguments.json) {
    report::writeJson(report, llvm::outs());
    return Status::Done;
  }
  report::writeText(report, arguments.allLayers ? SIZE_MAX : worstLayersShown, llvm::outs());
  for (const std::string &path : arguments.reports)
    llvm::outs() << "Wrote " << printable(path) << '\n';
  return Status::Done;
}

} // namespace quantlens::cli
