#include "app/cli/Work.h"

#include "app/cli/Summary.h"
#include "core/session/ImportText.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

namespace quantlens::cli {
namespace json = llvm::json;

Work::Work(const Arguments &arguments)
    : arguments(arguments), samples(arguments.samples.source()),
      recipe(arguments.recipe.read(arguments.signature)),
      session(arguments.model, progress.job(),
              {session::parseNames(arguments.inputs), session::parseNames(arguments.outputs),
               session::parseShapes(arguments.inputShapes), recipe.signature}) {
  session.setRecipe(recipe);
  if (hasSamples()) {
    session.setSamples(samples, progress.job());
    sampleContents = session.state().sampleContents;
  }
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

void Work::exportModel(json::Object result) {
  if (lowerCaseExtension(arguments.output) == ".tflite")
    session.lowerToTflite(progress.job());
  session.exportModel(arguments.output, arguments.acceptLosses, progress.job());
  const session::State state = session.state();
  progress.clear();
  json::Array warnings;
  for (const session::Step &step : state.steps) {
    for (const session::Warning &warning : step.warnings) {
      llvm::errs() << "warning: " << warning.message << '\n';
      warnings.push_back(warning.message);
    }
  }
  const Summary summary(*state.snapshot);
  for (auto &[key, value] : summary.toJson())
    result[key] = std::move(value);
  result["warnings"] = std::move(warnings);
  reportWritten(std::move(result), summary.headline());
  if (!arguments.json)
    summary.printFlexOps(llvm::outs());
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

void checkRoundedOutput(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  std::error_code absent;
  if (std::filesystem::equivalent(arguments.output, arguments.model, absent))
    fail("{0}: the result would overwrite the model that it is made from", arguments.output);
}

void requireExtension(const std::string &path, const char *extension) {
  if (lowerCaseExtension(path) != extension)
    fail("{0}: the name must end in {1}", path, extension);
}

} // namespace quantlens::cli
