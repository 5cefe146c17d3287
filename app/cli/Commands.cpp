#include "app/cli/Commands.h"

#include "app/cli/ProgressLine.h"
#include "app/cli/Summary.h"
#include "app/cli/WhyReport.h"
#include "core/drawing/Svg.h"
#include "core/session/ImportText.h"
#include "core/session/Session.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"

namespace quantlens::cli {
namespace fs = std::filesystem;
namespace json = llvm::json;
using session::Session;

namespace {

/// A session set up as the arguments say, and the progress line for its work.
struct Work {
  explicit Work(const Arguments &arguments)
      : arguments(arguments),
        session(arguments.model, progress.job(),
                {session::parseNames(arguments.inputs), session::parseNames(arguments.outputs),
                 session::parseShapes(arguments.inputShapes), arguments.signature}) {
    session.setRecipe({ioTypes.at(arguments.io), arguments.perTensor, arguments.signature});
    if (!arguments.data.empty())
      session.setSamples(arguments.data, progress.job());
  }

  /// Says what was written: `result` for programs, `detail` for people.
  void reportWritten(json::Object result, const std::string &detail) {
    progress.clear();
    const uintmax_t size = fs::file_size(arguments.output);
    result["output"] = printable(arguments.output);
    result["bytes"] = size;
    if (arguments.json)
      llvm::outs() << formatted("{0:2}\n", json::Value(std::move(result)));
    else
      llvm::outs() << formatted("Wrote {0} ({1}): {2}\n", printable(arguments.output),
                                formatByteCount(size), detail);
  }

  void exportModel() {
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
    json::Object result = summary.toJson();
    result["warnings"] = std::move(warnings);
    reportWritten(std::move(result), summary.headline());
    if (!arguments.json)
      summary.printFlexOps(llvm::outs());
  }

  const Arguments &arguments;
  ProgressLine progress;
  Session session;
};

/// A SavedModel is a folder.
uintmax_t sizeOnDisk(const fs::path &path) {
  if (!fs::is_directory(path))
    return fs::file_size(path);
  uintmax_t size = 0;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
    size += entry.is_regular_file() ? entry.file_size() : 0;
  return size;
}

void requireExtension(const std::string &path, const char *extension) {
  if (lowerCaseExtension(path) != extension)
    fail("{0}: the name must end in {1}", path, extension);
}

} // namespace

void info(const Arguments &arguments) {
  Work work(arguments);
  const session::State state = work.session.state();
  const Summary summary(*state.snapshot);
  const uintmax_t size = sizeOnDisk(arguments.model);
  work.progress.clear();
  if (arguments.json) {
    json::Object result = summary.toJson();
    result["file"] = printable(arguments.model);
    result["bytes"] = size;
    llvm::outs() << formatted("{0:2}\n", json::Value(std::move(result)));
  } else {
    llvm::outs() << formatted("{0} ({1})\n", printable(arguments.model), formatByteCount(size));
    summary.print(llvm::outs());
  }
}

void convert(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  Work work(arguments);
  if (!arguments.passes.empty())
    work.session.runPasses(arguments.passes, work.progress.job());
  work.exportModel();
}

void quantize(const Arguments &arguments) {
  session::checkExportName(arguments.output);
  Work work(arguments);
  work.session.run(work.progress.job());
  work.exportModel();
}

void run(const Arguments &arguments) {
  requireExtension(arguments.output, ".npz");
  std::error_code absent;
  if (fs::equivalent(arguments.output, arguments.data, absent))
    fail("{0}: the outputs would overwrite the samples", arguments.output);
  Work work(arguments);
  work.session.writeOutputs(arguments.output, arguments.allTensors, work.progress.job());
  const size_t count = work.session.state().sampleCount;
  work.reportWritten(json::Object{{"samples", count}}, formatCount(count, "sample"));
}

void why(const Arguments &arguments) {
  Work work(arguments);
  if (!arguments.passes.empty())
    work.session.runPasses(arguments.passes, work.progress.job());
  else if (!arguments.data.empty() || !hasQuantizedOps(*work.session.state().snapshot))
    work.session.run(work.progress.job());
  work.progress.clear();
  concerning(arguments.model,
             [&] { printWhy(work.session, arguments.tensor, arguments.json, llvm::outs()); });
}

void render(const Arguments &arguments) {
  requireExtension(arguments.output, ".svg");
  Work work(arguments);
  const session::State state = work.session.state();
  writeFileAtomically(arguments.output, [&](llvm::raw_ostream &out) {
    drawing::writeSvg(*state.snapshot, out, work.progress.job());
  });
  const size_t ops = state.snapshot->totals.ops;
  work.reportWritten(json::Object{{"ops", ops}}, formatCount(ops, "op"));
}

} // namespace quantlens::cli
