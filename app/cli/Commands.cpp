#include "app/cli/Commands.h"

#include "app/cli/Summary.h"
#include "app/cli/WhyReport.h"
#include "app/cli/Work.h"
#include "core/drawing/Svg.h"
#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

namespace quantlens::cli {
namespace fs = std::filesystem;
namespace json = llvm::json;

namespace {

/// A SavedModel is a folder.
uintmax_t sizeOnDisk(const fs::path &path) {
  if (!fs::is_directory(path))
    return fs::file_size(path);
  uintmax_t size = 0;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
    size += entry.is_regular_file() ? entry.file_size() : 0;
  return size;
}

} // namespace

Status info(const Arguments &arguments) {
  Work work(arguments);
  const session::State state = work.session.state();
  const Summary summary(*state.snapshot);
  const uintmax_t size = sizeOnDisk(arguments.model);
  work.progress.clear();
  if (arguments.json) {
    json::Object result = summary.toJson();
    result["file"] = printable(arguments.model);
    result["bytes"] = size;
    work.printJson(std::move(result));
  } else {
    llvm::outs() << formatted("{0} ({1})\n", printable(arguments.model), formatByteCount(size));
    summary.print(llvm::outs());
  }
  return Status::Done;
}

Status convert(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  Work work(arguments);
  if (!arguments.passes.empty())
    work.session.runPasses(arguments.passes, work.progress.job());
  work.exportModel();
  return Status::Done;
}

Status quantize(const Arguments &arguments) {
  checkRoundedOutput(arguments);
  Work work(arguments);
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
  if (!isEdit && work.hasSamples() && hasQuantizedOps(*state.snapshot))
    llvm::errs() << "note: the model is partly quantized, and its float ops will now be too; "
                    "without samples, --io changes only the inputs and outputs\n";
  if (work.hasSamples() && (isEdit || !recipe::needsSamples(recipe.mode)))
    llvm::errs() << "note: the samples are not needed for this\n";
  arguments.recipe.save(recipe);
  work.session.run(work.progress.job());
  work.exportModel(json::Object{{"mode", isEdit ? "edit" : std::string(nameOf(recipe.mode))}});
  return Status::Done;
}

Status run(const Arguments &arguments) {
  requireExtension(arguments.output, ".npz");
  std::error_code absent;
  Work work(arguments);
  work.requireSamples("running it");
  const auto isOutput = [&](const fs::path &path) {
    return fs::equivalent(arguments.output, path, absent);
  };
  if (isOutput(work.samples.path) ||
      llvm::any_of(llvm::make_second_range(work.samples.bySignature), isOutput))
    fail("{0}: the outputs would overwrite the samples", arguments.output);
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
  else if (work.hasSamples() || !work.recipe.rules.empty() ||
           !hasQuantizedOps(*work.session.state().snapshot))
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
