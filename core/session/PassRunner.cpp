#include "core/session/PassRunner.h"

#include "core/ir/OpId.h"
#include "core/passes/Passes.h"
#include "core/session/PassCatalog.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/Pass/PassInstrumentation.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace quantlens::session {
using namespace mlir;

namespace {

struct PassNameRecorder : PassInstrumentation {
  explicit PassNameRecorder(std::vector<std::string> &names) : names(names) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (!pass->getArgument().empty() && !llvm::is_contained(names, pass->getArgument()))
      names.push_back(pass->getArgument().str());
  }

  std::vector<std::string> &names;
};

/// The part before the first comma that is outside brackets and quotes.
StringRef firstElementOf(StringRef pipeline) {
  int depth = 0;
  for (size_t at = 0; at < pipeline.size(); ++at) {
    const char letter = pipeline[at];
    if (letter == '"' || letter == '\'')
      at = std::min(pipeline.find(letter, at + 1), pipeline.size());
    else if (letter == ',' && depth == 0)
      return pipeline.take_front(at);
    depth += (letter == '(' || letter == '{') - (letter == ')' || letter == '}');
  }
  return pipeline;
}

/// LLVM would complain about such a value on stderr, where no caller can reword or show it.
void checkFlagsAndNumbers(StringRef name, StringRef element) {
  if (!element.contains('=') || element.find_first_of("\"'") != StringRef::npos)
    return;
  const auto pass = std::ranges::find(passCatalog(), name.str(), &PassDescription::name);
  if (pass == passCatalog().end())
    return;
  for (const StringRef assignment : llvm::split(element.split('{').second.rsplit('}').first, ' ')) {
    const auto [key, value] = assignment.split('=');
    const auto option = std::ranges::find(pass->options, key.str(), &PassOption::name);
    if (option == pass->options.end() || value.empty())
      continue;
    int64_t whole = 0;
    double real = 0;
    const char *needed = nullptr;
    if (option->isFlag)
      needed = llvm::is_contained({"true", "false", "0", "1"}, value.lower()) ? nullptr
                                                                              : "true or false";
    else if (llvm::to_integer(option->defaultValue, whole))
      needed = llvm::to_integer(value, whole) ? nullptr : "a whole number";
    else if (!StringRef(option->defaultValue).getAsDouble(real))
      needed = value.getAsDouble(real) ? "a number" : nullptr;
    if (needed)
      fail("{0}: {1} must be {2}, not '{3}'", name, key, needed, printable(value));
  }
}

/// MLIR's parser wants function passes inside "func.func(...)"; users need not write that.
void addElement(StringRef element, PassManager &manager) {
  const StringRef name = element.take_front(element.find_first_of("{(")).trim();
  checkFlagsAndNumbers(name, element);
  std::string complaints;
  llvm::raw_string_ostream stream(complaints);
  OpPassManager probe;
  const bool isFunctionPass = PassInfo::lookup(name) &&
                              succeeded(parsePassPipeline(name, probe, stream)) &&
                              probe.begin()->getOpName() == func::FuncOp::getOperationName();
  if (succeeded(parsePassPipeline(element, isFunctionPass ? manager.nest<func::FuncOp>() : manager,
                                  stream)))
    return;
  // MLIR words it as a compiler error, with the source line and a caret below.
  StringRef cause = StringRef(complaints).split('\n').first;
  if (cause.contains("error: "))
    cause = cause.split("error: ").second;
  if (cause.empty())
    cause = "an option has a value that it does not take";
  fail("'{0}' is not a valid pass: {1}", printable(element), printable(cause.trim()));
}

void parsePipeline(StringRef pipeline, PassManager &manager) {
  pipeline = pipeline.trim();
  if (pipeline.ends_with(")") && pipeline.consume_front("builtin.module("))
    pipeline = pipeline.drop_back();
  while (!pipeline.empty()) {
    const StringRef element = firstElementOf(pipeline);
    addElement(element.trim(), manager);
    pipeline = pipeline.substr(element.size() + 1);
  }
}

} // namespace

PassOutcome runPipeline(ModuleOp module, StringRef pipeline, const samples::Source &samples,
                        const Job &job, ir::StepLog *log) {
  passes::registerPasses();
  MLIRContext *context = module.getContext();
  PassOutcome outcome;
  PassManager manager(context, ModuleOp::getOperationName());
  parsePipeline(pipeline, manager);
  manager.addInstrumentation(std::make_unique<PassNameRecorder>(outcome.passes));

  std::string firstError;
  const ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      outcome.warnings.push_back(
          {printable(diagnostic.str()), ir::idOf(diagnostic.getLocation()).self});
    else if (firstError.empty())
      firstError = printable(diagnostic.str());
  });
  passes::Environment &environment = passes::Environment::of(context);
  environment.job = job;
  environment.samples = samples;
  environment.trace = &outcome.trace;
  ir::StepLog::of(context) = log;
  const llvm::scope_exit detach([&] {
    ir::StepLog::of(context) = nullptr;
    environment.job = {};
    environment.trace = nullptr;
  });
  const LogicalResult result = manager.run(module);
  job.throwIfCancelled();
  if (failed(result) && !(log && log->isAtLimit()))
    throw Error(firstError.empty() ? "the pass failed without saying why" : firstError);
  return outcome;
}

} // namespace quantlens::session
