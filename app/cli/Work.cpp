#include "app/cli/Work.h"

#include "app/cli/ExportReport.h"
#include "app/cli/Summary.h"
#include "core/session/ImportText.h"
#include "core/session/SessionFile.h"
#include "core/snapshot/Targets.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

#include <llvm/Support/BuryPointer.h>

namespace quantlens::cli {
namespace json = llvm::json;

static std::optional<session::SavedSession> readIfSession(const std::string &path) {
  return session::isSessionFile(path) ? std::optional(session::readSession(path)) : std::nullopt;
}

Work::Work(const Arguments &arguments)
    : arguments(arguments), saved(readIfSession(arguments.model)),
      samples(arguments.samples.source(saved ? saved->samples : samples::Source())),
      recipe(arguments.recipe.read(arguments.signature, saved ? saved->recipe : recipe::Recipe(),
                                   saved ? arguments.model : "")),
      target(saved && arguments.target.empty() ? saved->view.target
                                               : snapshot::parseTarget(arguments.target)),
      session(saved ? reopen() : open()) {
  if (hasSamples())
    sampleContents = session.state().sampleContents;
}

session::Session &Work::open() {
  opened_ = std::make_unique<session::Session>(
      arguments.model, progress.job(),
      formats::ImportOptions{session::parseNames(arguments.inputs),
                             session::parseNames(arguments.outputs),
                             session::parseShapes(arguments.inputShapes), recipe.signature});
  opened_->setRecipe(recipe);
  if (hasSamples())
    opened_->setSamples(samples, progress.job());
  return *opened_;
}

session::Session &Work::reopen() {
  return concerning(arguments.model, [&]() -> session::Session & {
    if (!arguments.inputs.empty() || !arguments.outputs.empty() || !arguments.inputShapes.empty())
      fail("a session brings its own inputs, outputs and input shapes");
    if (samples.path != saved->samples.path)
      saved->samplesDigest.clear();
    saved->samples = samples;
    project_ = std::make_unique<session::Project>(*saved, progress.job());
    // The window can show what is left of a session, but a script would go on with the wrong model.
    if (!project_->isComplete())
      throw Error(project_->firstLoss());
    progress.clear();
    for (const std::string &remark : project_->remarks())
      llvm::errs() << "warning: " << printable(remark) << '\n';
    if (recipe != saved->recipe)
      changeRecipe();
    return project_->session();
  });
}

void Work::changeRecipe() {
  session::Session &restored = project_->session();
  const session::State before = restored.state();
  restored.setRecipe(recipe);
  const std::vector<std::string> kept = restored.state().stepsOutsideRecipe;
  for (const std::string &title : before.stepsOutsideRecipe)
    if (!llvm::is_contained(kept, title))
      fail("those options would drop its step '{0}', which no recipe repeats; give them with the "
           "model in place of the session",
           printable(title));
  if (before.current + 1 == before.steps.size() && before.current > 0)
    restored.run(progress.job());
}

Work::~Work() {
  if (std::uncaught_exceptions() > 0)
    return;
  progress.clear();
  if (samples.isRandom() && !arguments.json)
    llvm::outs() << "This result comes from " << formatCount(samples.randomCount, "random input")
                 << ", not from real samples.\n";
  llvm::outs().flush();
  for (const std::string &remark : sampleContents.remarks)
    llvm::errs() << "note: " << remark << '\n';
}

void Work::requireSamples(const char *purpose) const {
  if (!hasSamples())
    fail("{0}: {1} needs samples; give typical inputs (--data), or try it out on random ones "
         "(--random)",
         arguments.model, purpose);
}

void Work::reportWritten(json::Object result, const std::string &detail) {
  progress.clear();
  const uintmax_t size = std::filesystem::file_size(arguments.output);
  result["output"] = printable(arguments.output);
  result["bytes"] = size;
  if (arguments.json)
    printJson(std::move(result));
  else
    llvm::outs() << formatted("Wrote {0} ({1}): {2}\n", printable(arguments.output),
                              formatByteCount(size), detail);
}

void Work::checkOutput(Replacing replacing) {
  session::refuseToOverwrite(session.state(), arguments.output,
                             replacing == Replacing::Allowed && !saved);
}

session::ExportRequest Work::exportRequest() const {
  return {.path = arguments.output, .acceptLosses = arguments.acceptLosses, .target = target};
}

void Work::exportModel(Replacing replacing, json::Object result) {
  session.skipOtherSnapshots();
  // As a step, so that its warnings show.
  if (lowerCaseExtension(arguments.output) == ".tflite" && !session.state().inside)
    session.lowerToTflite(progress.job());
  session::ExportRequest request = exportRequest();
  request.mayReplaceModel = replacing == Replacing::Allowed && !saved;
  const snapshot::ExportSummary exported = session.exportModel(request, progress.job());
  const session::State state = session.state();
  progress.clear();
  json::Array warnings;
  for (const session::Step &step : llvm::ArrayRef(state.steps).take_front(state.current + 1)) {
    for (const session::Warning &warning : step.warnings) {
      llvm::errs() << "warning: " << warning.message << '\n';
      warnings.push_back(warning.message);
    }
  }
  const Summary summary(*state.snapshot);
  for (auto &[key, value] : summary.toJson())
    result[key] = std::move(value);
  result["warnings"] = std::move(warnings);
  result["export"] = toJson(exported);
  reportWritten(std::move(result), describe(exported.after));
  if (!arguments.json)
    print(exported, llvm::outs());
  // The process is about to end, and freeing a large model op by op takes a while.
  llvm::BuryPointer(std::move(opened_));
}

void Work::printJson(json::Object result, llvm::function_ref<void(json::OStream &)> addMoreKeys) {
  if (hasSamples()) {
    result["random_inputs"] = samples.isRandom();
    result["sample_notes"] = sampleContents.remarks;
  }
  json::OStream out(llvm::outs(), 2);
  out.object([&] {
    for (const json::Object::value_type *entry : json::sortedElements(result))
      out.attribute(entry->first, entry->second);
    if (addMoreKeys)
      addMoreKeys(out);
  });
  llvm::outs() << '\n';
}

std::string modelOf(const std::string &path) {
  return session::isSessionFile(path) ? session::readSession(path).model.string() : path;
}

void requireExtension(const std::string &path, const char *extension) {
  if (lowerCaseExtension(path) != extension)
    fail("{0}: the name must end in {1}", path, extension);
}

} // namespace quantlens::cli
