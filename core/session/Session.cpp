#include "core/session/SessionImpl.h"

#include "core/analysis/Why.h"
#include "core/exec/Run.h"
#include "core/formats/ModelFile.h"
#include "core/formats/mlir/MlirText.h"
#include "core/formats/tflite/Export.h"
#include "core/ir/Constants.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Passes.h"
#include "core/passes/Quantizable.h"
#include "core/passes/lowering/Pipeline.h"
#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "core/session/ListIr.h"
#include "core/session/PassRunner.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Stopwatch.h"
#include "core/support/Text.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
using snapshot::NodeId;
namespace fs = std::filesystem;

namespace {

History importHistory(const fs::path &model, mlir::MLIRContext *context,
                      const formats::ImportOptions &options, const Job &job) {
  const Stopwatch stopwatch;
  OwningOpRef<ModuleOp> module = formats::readModel(model, context, options, job);
  Step step{.title = "import", .hasRun = true, .seconds = stopwatch.seconds()};
  for (const std::string &loss : tflite::exportLosses(*module))
    step.warnings.push_back({"an export will lack " + loss});
  return {std::move(module), std::move(step)};
}

IntegerShare integerShareOf(ModuleOp module) {
  if (!passes::hasQuantizedOps(module))
    return IntegerShare::None;
  bool hasInteger = false;
  bool hasFloat = false;
  module.walk([&](mlir::Operation *op) {
    if (!ir::factsOf(op) || !ir::isOperator(op) || isa<ir::QuantizeLike, ir::DequantizeLike>(op))
      return;
    hasInteger |= llvm::any_of(
        op->getResultTypes(), [](mlir::Type type) { return ir::quantizedTypeOf(type) != nullptr; });
    // An op that only moves values is float because it would lose by one scale.
    hasFloat |= passes::isFloatOperator(op) && !ir::factsOf(op)->sameScale &&
                passes::whyNotQuantizable(op, 8).empty();
  });
  if (!hasInteger)
    return IntegerShare::None;
  return hasFloat ? IntegerShare::Part : IntegerShare::All;
}

/// For each input and output of a real-valued type that is not the one that the recipe asks for.
void warnOfOtherIo(HistoryEntry &entry, recipe::IoType io) {
  auto look = [&](const char *role, mlir::Value value) {
    const std::optional<quant::Params> params = ir::paramsOf(value);
    const std::string type =
        params ? formatted("{0}int{1}", params->storage.isSigned ? "" : "u", params->storage.bits)
               : "float";
    const std::string start =
        formatted("{0} '{1}' stays {2}", role, printable(ir::sourceNameOf(value)), type);
    auto saysSo = [&](const Warning &warning) {
      return llvm::StringRef(warning.message).contains(start);
    };
    if ((params || ir::isFloat32(value.getType())) && type != nameOf(io) &&
        llvm::none_of(entry.step.warnings, saysSo))
      entry.step.warnings.push_back({formatted(
          "{0} after the step '{1}', although {2} is asked for{3}", start, entry.step.title,
          nameOf(io), params ? "; quantize the float model to get that" : "")});
  };
  for (mlir::func::FuncOp function : ir::subgraphsOf(*entry.end.module)) {
    if (!function.isPublic())
      continue;
    for (const mlir::Value input : function.getArguments())
      look("input", input);
    for (const mlir::Value output : function.front().getTerminator()->getOperands())
      look("output", output);
  }
}

} // namespace

std::string afterLowering(ModuleOp module, const std::string &pipeline) {
  if (pipeline == passes::lowerToTflitePipeline || !needsLowering(module))
    return pipeline;
  return std::string(passes::lowerToTflitePipeline) + "," + pipeline;
}

bool needsLowering(ModuleOp module) {
  return module
      .walk([](mlir::Operation *op) {
        const llvm::StringRef dialect = op->getName().getDialectNamespace();
        return dialect == "tf" || dialect == "tf_executor" || isa<mlir::func::CallOp>(op)
                   ? mlir::WalkResult::interrupt()
                   : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

Session::Impl::Impl(const fs::path &path, const formats::ImportOptions &options, const Job &job)
    : model(path), importOptions(options),
      history(importHistory(path, context.get(), options, job)),
      startsWithLowering(needsLowering(history.module())),
      cameQuantized(passes::hasQuantizedOps(history.module())),
      integerShare(integerShareOf(history.module())) {}

Session::Impl::~Impl() = default;

mlir::func::FuncOp Session::Impl::entryFunction(ModuleOp module,
                                                const std::string &signature) const {
  return concerning(model.string(), [&] { return ir::entryFunction(module, signature); });
}

bool Session::Impl::isEditOnly() const {
  const bool isForIoAlone = recipe.io != recipe::IoType::Float && samples.empty();
  return integerShare == IntegerShare::All ||
         (integerShare == IntegerShare::Part && isForIoAlone) ||
         (cameQuantized && !recipe.rules.empty());
}

std::vector<Stage> Session::Impl::stages() const {
  return concerning(model.string(), [&] {
    return isEditOnly() ? stagesForEditing(recipe) : stagesFor(recipe, startsWithLowering);
  });
}

void Session::Impl::countStages() {
  history.countStages(llvm::map_to_vector(stages(), std::mem_fn(&Stage::pass)));
}

std::optional<Stage> Session::Impl::nextStage() const {
  const size_t done = history.currentEntry().stagesDone;
  return history.isAtLast() && done < stages().size() ? std::optional(stages()[done])
                                                      : std::nullopt;
}

HistoryEntry &Session::Impl::append(const std::string &title, const std::string &pipeline,
                                    const Job &job) {
  job.report("Running " + title);
  HistoryEntry &entry = concerning(
      model.string(), [&]() -> HistoryEntry & { return history.append(pipeline, samples, job); });
  countStages();
  return entry;
}

HistoryEntry &Session::Impl::appendStage(const Stage &stage, const Job &job) {
  if (cameQuantized && !isEditOnly() && !recipe::needsSamples(recipe.mode))
    fail("{0}: it is quantized already; the mode {1} needs the float model", model.string(),
         nameOf(recipe.mode));
  // The user may have lifted ops into calls, which the later stages cannot see through.
  HistoryEntry &entry =
      append(stage.title, afterLowering(*history.currentEntry().end.module, stage.pipeline), job);
  entry.step.title = stage.title;
  entry.plannedPipeline = stage.pipeline;
  if (stage.pass == rulesPass)
    entry.rules = recipe.rules;
  if (stage.pass == repairPass) {
    entry.passes = {repairPass};
    countStages();
  }
  if (recipe.io != recipe::IoType::Float && entry.stagesDone == stages().size() &&
      (cameQuantized || stage.pass == repairPass))
    warnOfOtherIo(entry, recipe.io);
  return entry;
}

bool Session::Impl::goToNextStep(const Job &job) {
  if (!history.isAtLast()) {
    history.goTo(history.current() + 1);
    return true;
  }
  const std::optional<Stage> stage = nextStage();
  if (stage)
    appendStage(*stage, job);
  return stage.has_value();
}

OwningOpRef<ModuleOp> Session::Impl::runnableCopyOf(ModuleOp module, const char *lastPasses,
                                                    const Job &job) const {
  return concerning(model.string(), [&] {
    mlir_text::requireWeights(module);
    OwningOpRef<ModuleOp> copy = module.clone();
    runPipeline(*copy, afterLowering(*copy, lastPasses), {}, job);
    return copy;
  });
}

void Session::Impl::withRunnableCopy(const char *lastPasses, const Job &job,
                                     llvm::function_ref<void(ModuleOp)> use) const {
  const llvm::scope_exit release([&] { history.releaseUnusedWeights(); });
  use(*runnableCopyOf(history.module(), lastPasses, job));
}

Session::Session(const fs::path &model, const Job &job, const formats::ImportOptions &options) {
  job.report("Reading the model");
  impl_ = std::make_unique<Impl>(model, options, job);
  job.throwIfCancelled();
}

Session::~Session() = default;

State Session::state() {
  Impl &self = *impl_;
  History &history = self.history;
  State state{self.model, self.samples, self.sampleContents, self.recipe};
  state.snapshot = history.snapshot();
  for (const HistoryEntry &entry : history.entries()) {
    state.steps.push_back(entry.step);
    if (entry.tuning)
      state.tuning = entry.tuning;
    const bool isOwn = entry.plannedPipeline.empty() && !entry.step.pipeline.empty() &&
                       entry.step.pipeline != passes::lowerToTflitePipeline;
    if (isOwn || entry.tuning)
      state.stepsOutsideRecipe.push_back(entry.step.title);
  }
  state.isEditOnly = self.isEditOnly();
  const std::vector<Stage> stages = self.stages();
  for (const Stage &stage : llvm::drop_begin(stages, history.entries().back().stagesDone))
    state.steps.push_back({stage.title, stage.pipeline});
  state.current = history.current();
  const std::optional<Stage> next = history.position() ? std::nullopt : self.nextStage();
  state.needsSamples =
      self.samples.empty() && next && next->pass == calibrationPass &&
      passes::calibrationNeedsSamples(self.entryFunction(history.module(), self.recipe.signature));
  state.exportLosses = tflite::exportLosses(history.module());
  if (history.position())
    state.inside = {history.currentEntry().smallSteps, *history.position()};
  state.propagation = history.propagationState();
  state.isTensorFlow = self.startsWithLowering && lowerCaseExtension(self.model) != ".mlir";
  state.importOptions = self.importOptions;
  state.undoTitle = history.undoTitle();
  state.redoTitle = history.redoTitle();
  self.addMeasurements(state);
  return state;
}

void Session::skipOtherSnapshots() {
  impl_->history.skipOtherSnapshots();
}

void Session::keepSnapshots(const Job &job) {
  impl_->history.keepSnapshots(job);
}

IrListing Session::irListing(const Job &job) {
  return listIr(impl_->history.previousModule(), impl_->history.module(), job);
}

void Session::setSamples(const samples::Source &samples, const Job &job) {
  Impl &self = *impl_;
  job.report("Checking the samples");
  const mlir::func::FuncOp entry = self.entryFunction(self.imported(), self.recipe.signature);
  const auto check = [&] { return exec::checkSamples(entry, samples); };
  // With no file of samples, the fault is the model's.
  self.sampleContents = samples.isRandom() ? concerning(self.model.string(), check) : check();
  self.samples = samples;
  self.sampleTimes = timesOf(samples);
  self.surveyed.reset();
  self.measurements.clear();
  self.history.dropFrom(
      [](const HistoryEntry &entry) { return llvm::is_contained(entry.passes, calibrationPass); });
  self.countStages();
}

bool Session::areSamplesOutdated() const {
  return !impl_->samples.empty() && impl_->sampleTimes != timesOf(impl_->samples);
}

void Session::setRecipe(const recipe::Recipe &recipe) {
  Impl &self = *impl_;
  const mlir::func::FuncOp entry = self.entryFunction(self.imported(), recipe.signature);
  const bool hasNewSignature = recipe.signature != self.recipe.signature;
  const bool hasNewRules = recipe.rules != self.recipe.rules;
  self.undoably("Change the recipe", [&] {
    self.adopt(recipe);
    if (hasNewRules)
      self.checkRulesEarly();
  });
  if (hasNewSignature && !self.samples.empty()) {
    try {
      self.sampleContents = exec::checkSamples(entry, self.samples);
    } catch (const Error &) {
      // They were for the old signature; the next step asks for others.
      self.samples = {};
      self.sampleContents = {};
      self.history.forgetActions();
    }
  }
}

void Session::step(const Job &job) {
  if (impl_->history.position())
    impl_->history.goTo(impl_->history.current());
  else
    impl_->goToNextStep(job);
}

void Session::run(const Job &job) {
  while (impl_->goToNextStep(job))
    job.throwIfCancelled();
  impl_->history.goTo(impl_->history.current());
}

void Session::goTo(size_t step) {
  impl_->history.goTo(step);
}

void Session::runPasses(const std::string &pipeline, const Job &job) {
  impl_->undoably("Run " + printable(pipeline.substr(0, pipeline.find('{'))),
                  [&] { impl_->append(pipeline, pipeline, job); });
}

void Session::lowerToTflite(const Job &job) {
  if (needsLowering(impl_->history.module()))
    impl_->undoably("Lower to TensorFlow Lite", [&] {
      impl_->append("lower", std::string(passes::lowerToTflitePipeline), job).step.title = "lower";
    });
}

void Session::stepInto(const Job &job) {
  const History &history = impl_->history;
  if (history.position() && *history.position() < history.currentEntry().log.steps.size())
    seek(*history.position() + 1, job);
  else if (impl_->goToNextStep(job) && !history.currentEntry().log.steps.empty())
    seek(1, job);
}

void Session::seek(size_t position, const Job &job) {
  job.report("Replaying the step");
  impl_->history.seek(position, impl_->samples, job);
}

bool Session::runUntilChanged(NodeId node, const Job &job) {
  History &history = impl_->history;
  const size_t start = history.current();
  const std::optional<size_t> startPosition = history.position();
  llvm::scope_exit goBack([&] { history.goTo(start); });
  size_t from = startPosition.value_or(SIZE_MAX);
  do {
    const std::vector<ir::SmallStep> &steps = history.currentEntry().log.steps;
    for (size_t index = std::exchange(from, 0); index < steps.size(); ++index) {
      if (llvm::is_contained(steps[index].touched, node)) {
        seek(index + 1, job);
        goBack.release();
        return true;
      }
    }
  } while (impl_->goToNextStep(job));
  goBack.release();
  history.goTo(start);
  if (startPosition)
    seek(*startPosition, job);
  return false;
}

snapshot::Causes Session::why(snapshot::Index graph, snapshot::Index tensor) {
  Impl &self = *impl_;
  History &history = self.history;
  if (const auto snapshot = history.snapshot(); snapshot != self.explained || history.position()) {
    std::vector<analysis::PastStep> steps;
    for (const HistoryEntry &entry : llvm::make_range(
             history.entries().begin(), history.entries().begin() + history.current() + 1))
      steps.push_back({entry.end.snapshot.get(), entry.trace,
                       llvm::StringRef(entry.step.pipeline).contains("input-ranges")});
    steps.back().snapshot = snapshot.get();
    steps.back().trace = history.trace();
    self.explainer = std::make_unique<analysis::Explainer>(steps);
    self.explained = snapshot;
  }
  return self.explainer->explain(graph, tensor);
}

std::vector<snapshot::Property> Session::whyUnchanged(NodeId node) const {
  std::vector<snapshot::Property> remarks;
  for (size_t index = 0; index <= impl_->history.current(); ++index) {
    const HistoryEntry &entry = impl_->history.entries()[index];
    for (const Warning &warning : entry.step.warnings)
      if (warning.node == node)
        remarks.push_back({entry.step.title, warning.message});
    std::map<llvm::StringRef, llvm::StringRef> lastReasons;
    for (const ir::Decline &decline : entry.log.declines)
      if (decline.op == node)
        lastReasons[decline.rule] = decline.reason;
    for (const auto &[rule, reason] : lastReasons)
      remarks.push_back({entry.step.title + ": " + rule.str(), printable(reason)});
  }
  return remarks;
}

} // namespace quantlens::session
