#include "core/session/Session.h"

#include "core/exec/Run.h"
#include "core/formats/ModelFile.h"
#include "core/formats/tflite/Export.h"
#include "core/ir/ContextState.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/passes/Passes.h"
#include "core/session/ListIr.h"
#include "core/session/PassRunner.h"
#include "core/session/Stages.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Changes.h"
#include "core/support/Error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <chrono>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
namespace fs = std::filesystem;

namespace {

struct Entry {
  /// Shares its weights with the other entries.
  OwningOpRef<ModuleOp> module;
  Step step;
  /// How many stages of the pipeline lie behind it.
  size_t stagesDone = 0;
  /// The recipe chose its pipeline, rather than the user.
  bool isPlanned = false;
  bool isCalibration = false;
  uint32_t nextId = 1;
  propagation::Trace trace;
  /// Taken when first asked for.
  std::shared_ptr<const snapshot::Snapshot> snapshot;
};

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

} // namespace

struct Session::Impl {
  std::unique_ptr<mlir::MLIRContext> context = ir::makeContext();
  fs::path model;
  fs::path samples;
  size_t sampleCount = 0;
  Recipe recipe;
  std::vector<Entry> history;
  size_t current = 0;

  ModuleOp module() const { return *history[current].module; }
  uint32_t &nextId() const { return ir::ContextState::of(context.get()).nextId; }

  mlir::func::FuncOp entryFunction(ModuleOp of, const std::string &signature) const {
    return concerning(model.string(), [&] { return ir::entryFunction(of, signature); });
  }

  void releaseUnusedWeights() const {
    ir::ContextState::of(context.get())
        .releaseBlobsUnusedBy(llvm::map_to_vector(
            history, [](const Entry &entry) { return entry.module.get().getOperation(); }));
  }

  /// Drops the first entry that `isStale` and all after it.
  void dropFrom(llvm::function_ref<bool(const Entry &)> isStale) {
    const auto first = llvm::find_if(history, isStale);
    if (first == history.end())
      return;
    history.erase(first, history.end());
    current = std::min(current, history.size() - 1);
    releaseUnusedWeights();
  }

  /// Runs the pipeline on a copy of the current step, and makes that the last step.
  void append(const std::string &pipeline, const Stage *planned, const Job &job) {
    job.report("Running " + (planned ? planned->title : pipeline));
    const Stopwatch stopwatch;
    llvm::scope_exit release([&] { releaseUnusedWeights(); });
    Entry entry{module().clone()};
    // Ids derive from the step, so running it again repeats them.
    nextId() = history[current].nextId;
    PassOutcome outcome = concerning(
        model.string(), [&] { return runPipeline(*entry.module, pipeline, samples, job); });
    ir::assignIds(*entry.module);
    entry.nextId = nextId();

    const std::vector<Stage> stages = stagesFor(recipe);
    entry.stagesDone = history[current].stagesDone;
    for (const std::string &pass : outcome.passes)
      if (entry.stagesDone < stages.size() && stages[entry.stagesDone].pass == pass)
        ++entry.stagesDone;
    entry.isPlanned = planned != nullptr;
    entry.isCalibration = llvm::is_contained(outcome.passes, stages.front().pass);
    entry.trace = std::move(outcome.trace);
    entry.step = {.title = planned ? planned->title : llvm::join(outcome.passes, ", "),
                  .pipeline = pipeline,
                  .hasRun = true,
                  .seconds = stopwatch.seconds(),
                  .warnings = std::move(outcome.warnings)};
    if (current + 1 == history.size())
      release.release();
    history.resize(++current);
    history.push_back(std::move(entry));
  }

  bool isAtEnd() const {
    return current + 1 == history.size() && history.back().stagesDone == stagesFor(recipe).size();
  }

  void takeMissingSnapshots() {
    for (size_t index = 0; index < history.size(); ++index) {
      Entry &entry = history[index];
      if (entry.snapshot)
        continue;
      snapshot::Snapshot taken = takeSnapshot(*entry.module);
      if (index > 0)
        snapshot::markChanges(*history[index - 1].snapshot, taken);
      entry.step.totals = taken.totals;
      entry.snapshot = std::make_shared<const snapshot::Snapshot>(std::move(taken));
    }
  }
};

Session::Session(const fs::path &model, const Job &job) : impl_(std::make_unique<Impl>()) {
  job.report("Reading the model");
  const Stopwatch stopwatch;
  impl_->model = model;
  Entry &entry =
      impl_->history.emplace_back(Entry{formats::readModel(model, impl_->context.get())});
  ir::assignIds(*entry.module);
  entry.nextId = impl_->nextId();
  entry.step = {.title = "import", .hasRun = true, .seconds = stopwatch.seconds()};
  for (const std::string &loss : tflite::exportLosses(*entry.module))
    entry.step.warnings.push_back({"an export will lack " + loss});
  job.throwIfCancelled();
}

Session::~Session() = default;

State Session::state() {
  Impl &self = *impl_;
  self.takeMissingSnapshots();
  State state{self.model, self.samples, self.sampleCount, self.recipe};
  for (const Entry &entry : self.history)
    state.steps.push_back(entry.step);
  const std::vector<Stage> stages = stagesFor(self.recipe);
  for (const Stage &stage : llvm::drop_begin(stages, self.history.back().stagesDone))
    state.steps.push_back({stage.title, stage.pipeline});
  state.current = self.current;
  state.snapshot = self.history[self.current].snapshot;
  state.needsSamples =
      self.samples.empty() && self.current + 1 == self.history.size() &&
      self.history.back().stagesDone == 0 &&
      passes::calibrationNeedsSamples(self.entryFunction(self.module(), self.recipe.signature));
  state.exportLosses = tflite::exportLosses(self.module());
  return state;
}

IrListing Session::irListing(const Job &job) {
  const Impl &self = *impl_;
  return listIr(self.current > 0 ? *self.history[self.current - 1].module : nullptr, self.module(),
                job);
}

void Session::setSamples(const fs::path &samples, const Job &job) {
  Impl &self = *impl_;
  job.report("Checking the samples");
  self.sampleCount = exec::checkSamples(
      self.entryFunction(*self.history.front().module, self.recipe.signature), samples);
  self.samples = samples;
  self.dropFrom([](const Entry &entry) { return entry.isCalibration; });
}

void Session::setRecipe(const Recipe &recipe) {
  Impl &self = *impl_;
  const std::vector<Stage> stages = stagesFor(recipe);
  const mlir::func::FuncOp entry =
      self.entryFunction(*self.history.front().module, recipe.signature);
  if (recipe.signature != self.recipe.signature && !self.samples.empty()) {
    try {
      exec::checkSamples(entry, self.samples);
    } catch (const Error &) {
      // They were for the old signature; the next step asks for others.
      self.samples.clear();
      self.sampleCount = 0;
    }
  }
  self.recipe = recipe;
  self.dropFrom([&](const Entry &done) {
    return done.isPlanned && done.step.pipeline != stages[done.stagesDone - 1].pipeline;
  });
}

void Session::step(const Job &job) {
  Impl &self = *impl_;
  if (self.current + 1 < self.history.size()) {
    ++self.current;
  } else if (!self.isAtEnd()) {
    const Stage stage = stagesFor(self.recipe)[self.history.back().stagesDone];
    self.append(stage.pipeline, &stage, job);
  }
}

void Session::run(const Job &job) {
  while (!impl_->isAtEnd())
    step(job);
}

void Session::goTo(size_t step) {
  if (step >= impl_->history.size())
    fail("step {0} has not run yet", step);
  impl_->current = step;
}

void Session::runPasses(const std::string &pipeline, const Job &job) {
  impl_->append(pipeline, nullptr, job);
}

void Session::exportModel(const fs::path &path, bool acceptLosses, const Job &job) {
  const Impl &self = *impl_;
  job.report("Writing the model");
  if (formats::outputFormatOf(path) == formats::Format::Mlir)
    return formats::writeModel(self.module(), path);
  if (const std::vector<std::string> losses = tflite::exportLosses(self.module());
      !losses.empty() && !acceptLosses)
    fail("{0}: not written, because it would lack {1}", path.string(), llvm::join(losses, "; "));
  const llvm::scope_exit release([&] { self.releaseUnusedWeights(); });
  const OwningOpRef<ModuleOp> runnable = self.module().clone();
  runPipeline(*runnable, "tfl-fold-constant-pairs", {}, job);
  formats::writeModel(*runnable, path);
}

void Session::writeOutputs(const fs::path &npz, bool allTensors, const Job &job) {
  const Impl &self = *impl_;
  if (self.samples.empty())
    fail("{0}: running the model needs samples", self.model.string());
  const mlir::func::FuncOp entry = self.entryFunction(self.module(), self.recipe.signature);
  concerning(self.model.string(),
             [&] { exec::writeOutputs(entry, self.samples, npz, allTensors, job); });
}

void checkExportName(const fs::path &path) {
  formats::outputFormatOf(path);
  std::error_code code;
  if (!fs::is_directory(fs::absolute(path).parent_path(), code))
    fail("{0}: cannot be written: its folder does not exist", path.string());
}

} // namespace quantlens::session
