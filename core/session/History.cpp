#include "core/session/History.h"

#include "core/analysis/PropagationView.h"
#include "core/ir/ContextState.h"
#include "core/ir/OpId.h"
#include "core/session/PassRunner.h"
#include "core/session/TakeSnapshot.h"
#include "core/snapshot/Changes.h"
#include "core/support/Error.h"
#include "core/support/Stopwatch.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::session {
using mlir::ModuleOp;
using mlir::OwningOpRef;
using snapshot::Snapshot;

static uint32_t &nextIdOf(ModuleOp module) {
  return ir::ContextState::of(module.getContext()).nextId;
}

History::History(OwningOpRef<ModuleOp> imported, Step step) {
  ir::assignIds(*imported);
  ir::ContextState::of(imported->getContext()).keepBlobs();
  const uint32_t nextId = nextIdOf(*imported);
  entries_.push_back({.end = {std::move(imported)}, .step = std::move(step), .nextId = nextId});
}

size_t History::lastRewriteUpTo(size_t position) const {
  while (position > 0 && currentEntry().log.steps[position - 1].isWorklistItem)
    --position;
  return position;
}

ModuleOp History::module() const {
  return position_ ? *replays_.at(lastRewriteUpTo(*position_)).module : *currentEntry().end.module;
}

ModuleOp History::previousModule() const {
  if (position_)
    return *replays_.begin()->second.module;
  return current_ > 0 ? *entries_[current_ - 1].end.module : nullptr;
}

/// Without `previous`, no change is marked.
static void giveSnapshot(HistoryEntry &entry, const HistoryEntry *previous, const Job &job) {
  Snapshot taken = takeSnapshot(*entry.end.module, job);
  job.throwIfCancelled();
  if (previous)
    snapshot::markChanges(*previous->end.snapshot, taken);
  entry.step.totals = taken.totals;
  entry.end.snapshot = std::make_shared<const Snapshot>(std::move(taken));
}

void History::takeMissingSnapshots(const Job &job) {
  for (size_t index = 0; index < entries_.size(); ++index)
    if (!entries_[index].end.snapshot)
      giveSnapshot(entries_[index], index > 0 ? &entries_[index - 1] : nullptr, job);
}

void History::keepSnapshots(const Job &job) {
  takeMissingSnapshots(job);
  keepsSnapshots_ = true;
}

std::shared_ptr<const Snapshot> History::snapshot() {
  if (!skipsOtherSnapshots_)
    takeMissingSnapshots({});
  else if (!currentEntry().end.snapshot)
    giveSnapshot(entries_[current_], nullptr, {});
  if (!position_)
    return currentEntry().end.snapshot;
  if (insideSnapshot_)
    return insideSnapshot_;

  for (Moment &moment : llvm::make_second_range(replays_))
    if (!moment.snapshot)
      moment.snapshot = std::make_shared<const Snapshot>(takeSnapshot(*moment.module, {}));
  insideSnapshot_ = replays_.rbegin()->second.snapshot;
  if (replays_.size() > 1) {
    Snapshot marked = *insideSnapshot_;
    snapshot::markChanges(*replays_.begin()->second.snapshot, marked);
    insideSnapshot_ = std::make_shared<const Snapshot>(std::move(marked));
  }
  return insideSnapshot_;
}

llvm::ArrayRef<propagation::Event> History::trace() const {
  const llvm::ArrayRef<propagation::Event> all = currentEntry().trace;
  if (!position_)
    return all;
  const std::vector<ir::SmallStep> &steps = currentEntry().log.steps;
  size_t size = *position_ == 0 ? 0 : steps[*position_ - 1].traceSize;
  // Just before its first item, propagation has its ports and its worklist.
  if (*position_ < steps.size() && steps[*position_].isWorklistItem)
    while (all[size].kind != propagation::Event::Kind::Visit)
      ++size;
  return all.take_front(size);
}

std::shared_ptr<const snapshot::Propagation> History::propagationState() {
  if (trace().empty())
    return nullptr;
  if (const std::pair place(currentEntry().smallSteps, position_); place != propagationPlace_) {
    const size_t done = position_.value_or(0);
    propagation_ = std::make_shared<const snapshot::Propagation>(analysis::replayPropagation(
        trace(), done > 0 && currentEntry().log.steps[done - 1].isWorklistItem));
    propagationPlace_ = place;
  }
  return propagation_;
}

OwningOpRef<ModuleOp> History::copyOfStep(size_t step) const {
  OwningOpRef<ModuleOp> copy = entries_[step].end.module.get().clone();
  // Ids derive from the step, so running the next one again repeats them.
  nextIdOf(*copy) = entries_[step].nextId;
  return copy;
}

HistoryEntry &History::append(const std::string &pipeline, const samples::Source &samples,
                              const Job &job) {
  const Stopwatch stopwatch;
  llvm::scope_exit release([&] { releaseUnusedWeights(); });
  HistoryEntry entry{.end = {copyOfStep(current_)}, .stagesDone = currentEntry().stagesDone};
  PassOutcome outcome = runPipeline(*entry.end.module, pipeline, samples, job, &entry.log);
  ir::assignIds(*entry.end.module);
  entry.nextId = nextIdOf(*entry.end.module);
  entry.passes = std::move(outcome.passes);
  entry.trace = std::move(outcome.trace);
  std::vector<SmallStep> smallSteps;
  smallSteps.reserve(entry.log.steps.size());
  for (const ir::SmallStep &step : entry.log.steps)
    smallSteps.push_back(
        {step.rule.str(), {step.touched.begin(), step.touched.end()}, step.isWorklistItem});
  entry.step = {.title = llvm::join(entry.passes, ", "),
                .pipeline = pipeline,
                .hasRun = true,
                .seconds = stopwatch.seconds(),
                .smallStepCount = smallSteps.size(),
                .warnings = std::move(outcome.warnings)};
  entry.smallSteps = std::make_shared<const std::vector<SmallStep>>(std::move(smallSteps));
  if (keepsSnapshots_) {
    takeMissingSnapshots(job);
    giveSnapshot(entry, &currentEntry(), job);
  }

  if (isAtLast() && !position_)
    release.release();
  return push(std::move(entry));
}

HistoryEntry &History::append(OwningOpRef<ModuleOp> module, Step step) {
  // Other steps may have run since the module was built, and set the next id back.
  uint32_t &nextId = nextIdOf(*module) = currentEntry().nextId;
  module->walk(
      [&](mlir::Operation *op) { nextId = std::max(nextId, ir::idOf(op->getLoc()).self + 1); });
  ir::assignIds(*module);
  step.hasRun = true;
  return push({.end = {std::move(module)},
               .step = std::move(step),
               .stagesDone = currentEntry().stagesDone,
               .nextId = nextId,
               .smallSteps = std::make_shared<const std::vector<SmallStep>>()});
}

HistoryEntry &History::push(HistoryEntry entry) {
  leave();
  truncate(++current_);
  return entries_.emplace_back(std::move(entry));
}

void History::truncate(size_t size) {
  if (!open_ && size < entries_.size())
    forgetActions();
  for (; open_ && open_->shared > size; --open_->shared)
    open_->rest.push_front(std::move(entries_[open_->shared - 1]));
  entries_.resize(size);
}

OwningOpRef<ModuleOp> History::replay(size_t position, const samples::Source &samples,
                                      const Job &job) const {
  OwningOpRef<ModuleOp> module = copyOfStep(current_ - 1);
  if (position > 0) {
    ir::StepLog log{.limit = position};
    runPipeline(*module, currentEntry().step.pipeline, samples, job, &log);
    ir::assignIds(*module);
  }
  return module;
}

void History::seek(size_t position, const samples::Source &samples, const Job &job) {
  const size_t count = currentEntry().log.steps.size();
  if (count == 0 || position > count)
    fail("the step '{0}' has {1} small steps", currentEntry().step.title, count);
  const size_t now = lastRewriteUpTo(position);
  const size_t before = lastRewriteUpTo(position == 0 ? 0 : position - 1);
  std::map<size_t, Moment> moments;
  for (const size_t needed : {before, now})
    if (!replays_.contains(needed) && !moments.contains(needed))
      moments[needed].module = replay(needed, samples, job);
  if (keepsSnapshots_)
    for (Moment &moment : llvm::make_second_range(moments))
      moment.snapshot = std::make_shared<const Snapshot>(takeSnapshot(*moment.module, job));
  const bool makesWeights = !moments.empty();
  for (const size_t needed : {before, now})
    moments.insert(replays_.extract(needed));
  replays_ = std::move(moments);
  position_ = position;
  insideSnapshot_ = nullptr;
  if (makesWeights)
    releaseUnusedWeights();
}

void History::leave() {
  position_.reset();
  replays_.clear();
  insideSnapshot_ = nullptr;
}

void History::goTo(size_t step) {
  if (step >= entries_.size())
    fail("step {0} has not run yet", step);
  leave();
  current_ = step;
}

void History::dropFrom(llvm::function_ref<bool(const HistoryEntry &)> isStale) {
  const size_t size = llvm::find_if(entries_, isStale) - entries_.begin();
  if (!open_ && llvm::any_of(llvm::concat<Action>(done_, undone_), [&](const Action &action) {
        return llvm::any_of(action.rest, isStale);
      }))
    forgetActions();
  if (size == entries_.size())
    return;
  truncate(size);
  goTo(std::min(current_, size - 1));
  releaseUnusedWeights();
}

void History::countStages(llvm::ArrayRef<std::string> stagePasses) {
  size_t done = 0;
  for (HistoryEntry &entry : entries_) {
    for (const std::string &pass : entry.passes)
      if (done < stagePasses.size() && stagePasses[done] == pass)
        ++done;
    entry.stagesDone = done;
  }
}

void History::beginAction(std::string title, const recipe::Recipe &recipe) {
  open_ = Action{std::move(title), recipe, current_, entries_.size()};
}

bool History::hasChangedEntries(const Action &action) const {
  return !action.rest.empty() || action.shared != entries_.size();
}

void History::endAction(const recipe::Recipe &recipe) {
  // Each may hold a quantized copy of all weights.
  constexpr size_t mostActions = 30;
  if (hasChangedEntries(*open_) || open_->recipe != recipe) {
    undone_.clear();
    done_.push_back(std::move(*open_));
    if (done_.size() > mostActions)
      done_.pop_front();
  }
  open_.reset();
  releaseUnusedWeights();
}

void History::cancelAction(recipe::Recipe &recipe) {
  swapWith(*open_, recipe);
  open_.reset();
  releaseUnusedWeights();
}

void History::swapWith(Action &action, recipe::Recipe &recipe) {
  std::swap(action.recipe, recipe);
  if (!hasChangedEntries(action) && action.current == current_)
    return;
  leave();
  std::deque<HistoryEntry> rest;
  std::move(entries_.begin() + action.shared, entries_.end(), std::back_inserter(rest));
  entries_.resize(action.shared);
  llvm::move(action.rest, std::back_inserter(entries_));
  action.rest = std::move(rest);
  std::swap(action.current, current_);
}

void History::move(std::deque<Action> &from, std::deque<Action> &to, recipe::Recipe &recipe) {
  if (from.empty())
    return;
  swapWith(from.back(), recipe);
  to.push_back(std::move(from.back()));
  from.pop_back();
}

void History::undo(recipe::Recipe &recipe) {
  move(done_, undone_, recipe);
}

void History::redo(recipe::Recipe &recipe) {
  move(undone_, done_, recipe);
}

void History::forgetActions() {
  done_.clear();
  undone_.clear();
}

void History::releaseUnusedWeights(llvm::ArrayRef<mlir::Operation *> alsoInUse) const {
  // This looks at every op of every step, which a cancel should not wait for. The next call does
  // it.
  if (std::uncaught_exceptions() > 0)
    return;
  llvm::SmallVector<mlir::Operation *> modules(alsoInUse);
  auto add = [&](const std::deque<HistoryEntry> &entries) {
    for (const HistoryEntry &entry : entries)
      modules.push_back(*entry.end.module);
  };
  add(entries_);
  for (const Action &action : llvm::concat<const Action>(done_, undone_))
    add(action.rest);
  if (open_)
    add(open_->rest);
  for (const Moment &moment : llvm::make_second_range(replays_))
    modules.push_back(*moment.module);
  ir::ContextState::of(modules.front()->getContext()).releaseBlobsUnusedBy(modules);
}

} // namespace quantlens::session
