#include "core/session/SessionImpl.h"

#include "core/checks/Checks.h"
#include "core/passes/fixes/Repair.h"
#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "core/session/PassRunner.h"
#include "core/support/Parallel.h"
#include "core/support/Stopwatch.h"
#include "core/tuning/Damage.h"
#include "core/tuning/Sensitivity.h"
#include "core/tuning/TunableModule.h"
#include "core/tuning/Tuner.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
using recipe::Recipe;

namespace {

std::optional<size_t> tunedStepIn(const History &history) {
  for (const auto [step, entry] : llvm::enumerate(history.entries()))
    if (entry.tuning)
      return step;
  return std::nullopt;
}

void validate(const snapshot::TuningGoal &goal, const samples::Contents &samples) {
  if (goal.sqnrDb && !std::isfinite(*goal.sqnrDb))
    fail("the target SQNR must be a number of decibels");
  if (goal.maxAccuracyDrop && !(*goal.maxAccuracyDrop >= 0 && *goal.maxAccuracyDrop <= 100))
    fail("the accuracy drop must be 0 to 100 percentage points, not {0}",
         formatNumber(*goal.maxAccuracyDrop));
  if (goal.maxAccuracyDrop && !samples.hasLabels)
    fail("an accuracy drop needs labels: an array 'y', or a folder for each class");
  if (samples.count < tuning::leastSampleCount)
    fail("tuning needs at least {0} samples, so that some can check its gains; it has {1}",
         tuning::leastSampleCount, samples.count);
}

/// Candidates are held against the float model output by output. A concatenation in float gives the
/// values of one that is split.
Recipe withSameOutputs(Recipe recipe) {
  for (recipe::Repair &repair : recipe.repairs)
    if (repair.pass == passes::fixes::splitOutput.name)
      repair.pass = passes::fixes::concatenateInFloat.name.str();
  return recipe;
}

/// Adds what the tuned model, which must be the current one, still gets badly wrong.
void addDamage(Session &session, snapshot::Tuning &report, const snapshot::TuningGoal &goal,
               const Job &job) {
  using snapshot::Detail;
  try {
    report.damage = tuning::describeDamage(report, goal, *session.compare(Detail::Outputs, job));
    if (report.damage.empty())
      return;
    session.compare(Detail::Layers, job);
    for (const snapshot::Finding &finding : session.check({}, job).found) {
      if (finding.severity == snapshot::Severity::Note || !checks::costsAccuracy(finding))
        continue;
      report.damage += formatted(" See the finding {0}: {1}", finding.id, finding.message);
      if (!finding.fixes.empty())
        report.damage += formatted(" Apply its fix '{0}'.", finding.fixes.front().title);
      return;
    }
  } catch (const Cancelled &) {
    // The tuned model is worth keeping without the explanation.
    return;
  } catch (const Error &) {
    return;
  }
}

} // namespace

/// A calibrated copy of the model, on which candidates are quantized out of the history's sight.
class Session::Impl::Workshop {
public:
  /// `start` is a step that has ranges. Without one, the model is calibrated anew.
  Workshop(const Impl &session, std::optional<size_t> start, const Job &job)
      : session_(session), job_(job), module_(calibratedCopy(start)),
        tunable_(session.entryFunction(*module_, session.recipe.signature), session.recipe,
                 session.samples, job) {}

  static void requireTunable(const Impl &session) {
    if (session.cameQuantized)
      fail("it is quantized already; open the float model that it was made from");
    if (!recipe::needsSamples(session.recipe.mode))
      fail("the mode {0} rounds no activations; choose int8 or int16x8",
           recipe::nameOf(session.recipe.mode));
    if (session.samples.empty())
      fail("measuring errors needs samples");
  }

  const tuning::TunableModule &tunable() const { return tunable_; }
  const std::vector<Warning> &warnings() const { return warnings_; }

  Recipe recipeFor(const tuning::Candidate &candidate) const {
    Recipe recipe = session_.recipe;
    recipe::addRules(recipe.rules, tunable_.rulesFor(candidate));
    return recipe;
  }

  tuning::Quantizer quantizer() const {
    return [this](const tuning::Candidate &candidate, llvm::function_ref<void(exec::Program)> use) {
      const CancelScope cancellable(job_);
      const llvm::scope_exit release([&] { session_.history.releaseUnusedWeights({*module_}); });
      OwningOpRef<ModuleOp> module = tunable_.moduleFor(candidate);
      for (const Stage &stage : stagesAfterCalibration(withSameOutputs(recipeFor(candidate))))
        runPipeline(*module, stage.pipeline, {}, job_);
      use(tuning::runnablePartOf(session_.entryFunction(*module, session_.recipe.signature)));
    };
  }

private:
  OwningOpRef<ModuleOp> calibratedCopy(std::optional<size_t> start) {
    const History &history = session_.history;
    if (start)
      return history.copyOfStep(*start);
    OwningOpRef<ModuleOp> module = history.copyOfStep(session_.stepBeforeCalibration());
    const Stage stage = session_.stages()[session_.stagesBeforeCalibration()];
    warnings_ = runPipeline(*module, afterLowering(*module, stage.pipeline), session_.samples, job_)
                    .warnings;
    return module;
  }

  const Impl &session_;
  Job job_;
  std::vector<Warning> warnings_;
  OwningOpRef<ModuleOp> module_;
  tuning::TunableModule tunable_;
};

snapshot::Sensitivity Session::sensitivity(const Job &job) {
  const Impl &self = *impl_;
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  return concerning(self.model.string(), [&] {
    Impl::Workshop::requireTunable(self);
    const Impl::Workshop workshop(self, tunedStepIn(self.history), job);
    const tuning::TunableModule &tunable = workshop.tunable();
    snapshot::Sensitivity result = tuning::measureSensitivity(
        tunable.network(), tunable.samples(), workshop.quantizer(),
        [&](llvm::ArrayRef<size_t> ops) { return tunable.describe(ops); }, job);
    result.isFromRandomInputs = self.samples.isRandom();
    return result;
  });
}

snapshot::Tuning Session::tune(const snapshot::TuningGoal &goal, const Job &job) {
  Impl &self = *impl_;
  const Stopwatch stopwatch;
  concerning(self.model.string(), [&] {
    Impl::Workshop::requireTunable(self);
    validate(goal, self.sampleContents);
  });
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  snapshot::Tuning report;
  const auto result = std::make_shared<snapshot::Tuning>();
  self.undoably("Tune", [&] {
    // What an earlier tuning widened is not the user's choice.
    if (const std::optional<size_t> earlier = tunedStepIn(self.history)) {
      Recipe recipe = self.recipe;
      llvm::erase_if(recipe.rules, [&](const recipe::Rule &rule) {
        return llvm::is_contained(self.history.entries()[*earlier].tuning->rules, rule);
      });
      self.adopt(recipe);
    }
    while (self.history.entries().back().stagesDone < self.stagesBeforeCalibration())
      step(job);

    concerning(self.model.string(), [&] {
      const Impl::Workshop workshop(self, std::nullopt, job);
      const tuning::TunableModule &tunable = workshop.tunable();
      const tuning::Tuned tuned =
          tuning::tune(tunable.network(), tunable.samples(), workshop.quantizer(), goal, job);
      report = tuned.report;
      report.isFromRandomInputs = self.samples.isRandom();
      report.rules = tunable.rulesFor(tuned.candidate);
      const Recipe recipe = workshop.recipeFor(tuned.candidate);
      self.replaceCalibration(
              tunable.moduleFor(tuned.candidate),
              {.title = "tune", .seconds = stopwatch.seconds(), .warnings = workshop.warnings()})
          .tuning = result;
      self.adopt(recipe);
    });
    // What is left is short, and a cancel must not lose the result.
    run();
  });
  addDamage(*this, report, goal, job);
  *result = report;
  return report;
}

} // namespace quantlens::session
