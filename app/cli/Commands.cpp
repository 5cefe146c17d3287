#include "app/cli/Commands.h"

#include "app/cli/Summary.h"
#include "app/cli/WhyReport.h"
#include "app/cli/Work.h"
#include "core/drawing/Svg.h"
#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "core/session/ModelFiles.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

namespace quantlens::cli {
namespace json = llvm::json;

Status info(const Arguments &arguments) {
  Work work(arguments);
  const session::State state = work.session.state();
  const Summary summary(*state.snapshot);
  const uintmax_t size = session::byteCountOfModel(state.model);
  work.progress.clear();
  if (arguments.json) {
    json::Object result = summary.toJson();
    result["file"] = printable(arguments.model);
    result["bytes"] = size;
    if (arguments.listsOps)
      result["op_list"] = summary.opsToJson();
    work.printJson(std::move(result));
  } else {
    llvm::outs() << formatted("{0} ({1})\n", printable(arguments.model), formatByteCount(size));
    summary.print(llvm::outs());
    if (arguments.listsOps)
      summary.printOps(llvm::outs());
  }
  return Status::Done;
}

Status convert(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  Work work(arguments);
  // A pass may round the weights.
  const Replacing replacing = arguments.passes.empty() ? Replacing::Allowed : Replacing::Refused;
  work.checkOutput(replacing);
  if (!arguments.passes.empty())
    work.session.runPasses(arguments.passes, work.progress.job());
  work.exportModel(replacing);
  return Status::Done;
}

Status quantize(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  Work work(arguments);
  work.checkOutput(Replacing::Refused);
  const recipe::Recipe &recipe = work.recipe;
  const session::State state = work.session.state();
  const bool isEdit = state.isEditOnly;
  if (isEdit && state.steps.size() == 1)
    fail("{0}: it is quantized already. Change it with --io, a recipe's rules or `check --fix`, or "
         "quantize the float model",
         arguments.model);
  if (isEdit && recipe != recipe::Recipe{.io = recipe.io,
                                         .signature = recipe.signature,
                                         .rules = recipe.rules,
                                         .repairs = recipe.repairs})
    llvm::errs() << "note: the model is quantized already, so only rules, repairs and --io apply\n";
  if (!isEdit && work.hasSamples() && state.current == 0 && hasQuantizedOps(*state.snapshot))
    llvm::errs()
        << "note: the model is partly quantized, and its float ops that compute will now be too; "
           "without samples, --io changes only the inputs and outputs\n";
  if (work.hasSamples() && !work.saved && (isEdit || !recipe::needsSamples(recipe.mode)))
    llvm::errs() << "note: the samples are not needed for this\n";
  arguments.recipe.save(recipe);
  work.session.run(work.progress.job());
  work.exportModel(Replacing::Refused,
                   json::Object{{"mode", isEdit ? "edit" : std::string(nameOf(recipe.mode))}});
  return Status::Done;
}

Status run(const Arguments &arguments) {
  requireExtension(arguments.output, ".npz");
  Work work(arguments);
  work.requireSamples("running it");
  const std::vector<std::string> leftOut =
      work.session.writeOutputs(arguments.output, arguments.allTensors, work.progress.job());
  work.progress.clear();
  for (const std::string &cause : leftOut)
    llvm::errs() << "warning: " << cause << "; all that depends on it is left out\n";
  const size_t count = work.sampleContents.count;
  work.reportWritten(json::Object{{"samples", count}, {"left_out", leftOut}},
                     formatCount(count, "sample"));
  return Status::Done;
}

Status why(const Arguments &arguments) {
  Work work(arguments);
  if (!arguments.passes.empty())
    work.session.runPasses(arguments.passes, work.progress.job());
  else if (const session::State state = work.session.state();
           state.current == 0 &&
           (work.hasSamples() || !work.recipe.rules.empty() || !hasQuantizedOps(*state.snapshot)))
    work.session.run(work.progress.job());
  work.progress.clear();
  const WhyReport report =
      concerning(arguments.model, [&] { return WhyReport(work.session, arguments.tensor); });
  if (arguments.json)
    work.printJson({}, [&](json::OStream &out) { report.addTo(out); });
  else
    report.print(llvm::outs());
  return Status::Done;
}

Status render(const Arguments &arguments) {
  requireExtension(arguments.output, ".svg");
  Work work(arguments);
  work.checkOutput(Replacing::Refused);
  const session::State state = work.session.state();
  snapshot::Folding folding{.showsGroups = !arguments.hidesGroups};
  if (arguments.foldedLevel)
    folding.openLevels = *arguments.foldedLevel - 1;
  const Job job = work.progress.job();
  writeFileAtomically(arguments.output, [&](llvm::raw_ostream &out) {
    drawing::writeSvg(drawing::buildScenes(*state.snapshot, folding, job), {},
                      drawing::Legend(*state.snapshot), out, job);
  });
  const size_t ops = state.snapshot->totals.ops;
  work.reportWritten(json::Object{{"ops", ops}}, formatCount(ops, "op"));
  return Status::Done;
}

} // namespace quantlens::cli
