#pragma once

#include "core/formats/samples/Source.h"
#include "core/ir/StepLog.h"
#include "core/propagation/Trace.h"
#include "core/session/State.h"
#include "core/support/Job.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <deque>
#include <map>

namespace quantlens::session {

/// A module with its snapshot, which is taken when first asked for.
struct Moment {
  /// Shares its weights with all other moments.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::shared_ptr<const snapshot::Snapshot> snapshot;
};

struct HistoryEntry {
  Moment end;
  Step step;
  /// The names of the passes that it ran.
  std::vector<std::string> passes;
  /// The pipeline of the stage that it stands for; empty if the user chose the passes.
  std::string plannedPipeline;
  /// Those of the recipe that it applied.
  std::vector<recipe::Rule> rules;
  /// How many stages of the pipeline lie behind it.
  size_t stagesDone = 0;
  uint32_t nextId = 1;
  propagation::Trace trace;
  ir::StepLog log;
  std::shared_ptr<const std::vector<SmallStep>> smallSteps;
  /// Only for a tuned step.
  std::shared_ptr<const snapshot::Tuning> tuning;
};

/// The steps that have run, and the place among them that the user is at. A place inside a step is
/// rebuilt by running that step again on a copy of the one before, up to that place.
class History {
public:
  History(mlir::OwningOpRef<mlir::ModuleOp> imported, Step step);

  const std::deque<HistoryEntry> &entries() const { return entries_; }
  size_t current() const { return current_; }
  const HistoryEntry &currentEntry() const { return entries_[current_]; }
  bool isAtLast() const { return current_ + 1 == entries_.size(); }
  /// How many of the current step's small steps are done, if inside it.
  std::optional<size_t> position() const { return position_; }

  /// The module at the current place, and at the one before it; that is null at the import.
  mlir::ModuleOp module() const;
  mlir::ModuleOp previousModule() const;
  /// With changes marked against the place before. Also fills in all steps' snapshots and totals.
  std::shared_ptr<const snapshot::Snapshot> snapshot();
  /// Takes the snapshots that are missing, and from now on each new one as part of its step.
  void keepSnapshots(const Job &job);
  /// From now on `snapshot` takes only the current step's, with no changes marked.
  void skipOtherSnapshots() { skipsOtherSnapshots_ = true; }
  /// The propagation events of the current step that have happened by the current place.
  llvm::ArrayRef<propagation::Event> trace() const;
  /// Where those events leave the ports and the worklist; null if there are none.
  std::shared_ptr<const snapshot::Propagation> propagationState();

  /// Runs the pipeline on a copy of the current step's end, and makes that the last step.
  HistoryEntry &append(const std::string &pipeline, const samples::Source &samples, const Job &job);
  /// Makes a module that was built from a copy of a step the step after the current one.
  HistoryEntry &append(mlir::OwningOpRef<mlir::ModuleOp> module, Step step);
  /// To run passes on, which then give new ops the ids that the next step would.
  mlir::OwningOpRef<mlir::ModuleOp> copyOfStep(size_t step) const;
  void goTo(size_t step);
  void seek(size_t position, const samples::Source &samples, const Job &job);
  /// Drops the first entry that `isStale` and all after it.
  void dropFrom(llvm::function_ref<bool(const HistoryEntry &)> isStale);
  /// Counts how many of these passes, in this order, lie behind each entry.
  void countStages(llvm::ArrayRef<std::string> stagePasses);
  /// Frees the weights that only dropped modules used.
  void releaseUnusedWeights(llvm::ArrayRef<mlir::Operation *> alsoInUse = {}) const;

  /// Until the action ends, entries that are dropped are put aside for `undo`. Dropping one at any
  /// other time forgets all actions.
  void beginAction(std::string title, const recipe::Recipe &recipe);
  bool isInAction() const { return open_.has_value(); }
  void endAction(const recipe::Recipe &recipe);
  /// These three put `recipe` back along with the entries.
  void cancelAction(recipe::Recipe &recipe);
  void undo(recipe::Recipe &recipe);
  void redo(recipe::Recipe &recipe);
  /// Empty if there is nothing to take back, or to do again.
  std::string undoTitle() const { return done_.empty() ? "" : done_.back().title; }
  std::string redoTitle() const { return undone_.empty() ? "" : undone_.back().title; }
  void forgetActions();

private:
  /// How the history was on the other side of an action.
  struct Action {
    std::string title;
    recipe::Recipe recipe;
    size_t current = 0;
    /// How many entries both sides have in common, and those that follow on the other side.
    size_t shared = 0;
    std::deque<HistoryEntry> rest;
  };

  bool hasChangedEntries(const Action &action) const;
  void swapWith(Action &action, recipe::Recipe &recipe);
  void move(std::deque<Action> &from, std::deque<Action> &to, recipe::Recipe &recipe);
  void takeMissingSnapshots(const Job &job);
  void truncate(size_t size);
  HistoryEntry &push(HistoryEntry entry);
  /// The last position up to this one at which the IR changed.
  size_t lastRewriteUpTo(size_t position) const;
  mlir::OwningOpRef<mlir::ModuleOp> replay(size_t position, const samples::Source &samples,
                                           const Job &job) const;
  void leave();

  std::deque<HistoryEntry> entries_;
  size_t current_ = 0;
  std::optional<size_t> position_;
  /// By position: those of the current place and of the one before.
  std::map<size_t, Moment> replays_;
  std::shared_ptr<const snapshot::Snapshot> insideSnapshot_;
  /// The last one that was asked for, and the step and position that it is of.
  std::shared_ptr<const snapshot::Propagation> propagation_;
  std::pair<std::shared_ptr<const std::vector<SmallStep>>, std::optional<size_t>> propagationPlace_;
  bool keepsSnapshots_ = false;
  bool skipsOtherSnapshots_ = false;
  std::optional<Action> open_;
  std::deque<Action> done_;
  std::deque<Action> undone_;
};

} // namespace quantlens::session
