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
  /// How many stages of the pipeline lie behind it.
  size_t stagesDone = 0;
  uint32_t nextId = 1;
  propagation::Trace trace;
  ir::StepLog log;
  std::shared_ptr<const std::vector<SmallStep>> smallSteps;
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
  /// The propagation events of the current step that have happened by the current place.
  llvm::ArrayRef<propagation::Event> trace() const;

  /// Runs the pipeline on a copy of the current step's end, and makes that the last step.
  HistoryEntry &append(const std::string &pipeline, const samples::Source &samples, const Job &job);
  void goTo(size_t step);
  void seek(size_t position, const samples::Source &samples, const Job &job);
  /// Drops the first entry that `isStale` and all after it.
  void dropFrom(llvm::function_ref<bool(const HistoryEntry &)> isStale);
  /// Frees the weights that only dropped modules used.
  void releaseUnusedWeights() const;

private:
  /// The last position up to this one at which the IR changed.
  size_t lastRewriteUpTo(size_t position) const;
  mlir::OwningOpRef<mlir::ModuleOp> copyOfStep(size_t step) const;
  mlir::OwningOpRef<mlir::ModuleOp> replay(size_t position, const samples::Source &samples,
                                           const Job &job) const;
  void leave();

  std::deque<HistoryEntry> entries_;
  size_t current_ = 0;
  std::optional<size_t> position_;
  /// By position: those of the current place and of the one before.
  std::map<size_t, Moment> replays_;
  std::shared_ptr<const snapshot::Snapshot> insideSnapshot_;
};

} // namespace quantlens::session
