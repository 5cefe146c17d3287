// The history as plain data, and back.

#include "core/session/SessionImpl.h"

#include "core/formats/mlir/MlirText.h"
#include "core/ir/IdList.h"
#include "core/recipe/Rules.h"
#include "core/session/SavedSession.h"
#include "core/session/Work.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::session {

Work Session::work() const {
  Work work{impl_->recipe};
  for (const HistoryEntry &entry : llvm::drop_begin(impl_->history.entries())) {
    if (entry.tuning)
      work.tuning = entry.tuning;
    else if (entry.plannedPipeline.empty())
      work.passes.push_back(entry.step.pipeline);
  }
  return work;
}

std::vector<std::string> Session::workOnSamples() const {
  std::vector<std::string> titles;
  bool isCalibrated = false;
  for (const HistoryEntry &entry : impl_->history.entries()) {
    isCalibrated |= llvm::is_contained(entry.passes, calibrationPass);
    if (isCalibrated && (entry.tuning || entry.plannedPipeline.empty()))
      titles.push_back(entry.step.title);
  }
  return titles;
}

bool Session::showsAllWork() const {
  const History &history = impl_->history;
  const bool needsStages =
      !impl_->recipe.rules.empty() || !impl_->recipe.repairs.empty() || work().tuning;
  return !history.position() && history.isAtLast() && !(needsStages && impl_->nextStage());
}

std::vector<SavedStep> Session::savedSteps() const {
  std::vector<SavedStep> steps;
  for (const HistoryEntry &entry : llvm::drop_begin(impl_->history.entries())) {
    steps.push_back({entry.step.title, entry.step.pipeline, entry.plannedPipeline, entry.rules});
    if (!entry.tuning)
      continue;
    TunedModel &tuned = steps.back().tuned.emplace();
    tuned.report = *entry.tuning;
    tuned.ids = ir::listIds(*entry.end.module);
    llvm::raw_string_ostream out(tuned.mlir);
    mlir_text::exportModel(*entry.end.module, out);
  }
  return steps;
}

void Session::restoreRecipe(const recipe::Recipe &recipe) {
  impl_->entryFunction(impl_->imported(), recipe.signature);
  impl_->adopt(recipe);
}

void Session::restoreStep(const SavedStep &step, const Job &job) {
  Impl &self = *impl_;
  if (!step.tuned) {
    HistoryEntry &entry = self.append(step.title, step.pipeline, job);
    entry.step.title = step.title;
    entry.plannedPipeline = step.stage;
    entry.rules = step.rules;
    if (llvm::any_of(self.stages(), [&](const Stage &stage) {
          return stage.pass == repairPass && stage.pipeline == step.stage;
        }))
      entry.passes = {repairPass};
    self.countStages();
    return;
  }
  job.report("Reading the tuned model");
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir_text::importModel(
      Bytes::borrow(llvm::arrayRefFromStringRef(step.tuned->mlir)), self.context.get());
  self.entryFunction(*module, self.recipe.signature);
  ir::restoreIds(*module, step.tuned->ids);
  HistoryEntry &entry = self.history.append(std::move(module), {.title = step.title});
  entry.passes = {calibrationPass};
  entry.plannedPipeline = step.stage;
  entry.tuning = std::make_shared<const snapshot::Tuning>(step.tuned->report);
  self.countStages();
}

} // namespace quantlens::session
