#include "core/session/SessionImpl.h"

#include "core/ir/LastingNames.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/ir/TensorTable.h"
#include "core/passes/MatchRules.h"
#include "core/recipe/Rules.h"
#include "core/session/PassRunner.h"
#include "core/snapshot/Findings.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/ScopeExit.h>

namespace quantlens::session {
using namespace mlir;
using recipe::Recipe;
using recipe::Rule;

namespace {

/// The lasting names of what a snapshot shows: nodes by "#ID", and tensors that a pass has renamed.
llvm::StringMap<std::string> aliasesIn(ModuleOp module) {
  llvm::StringMap<std::string> aliases;
  for (func::FuncOp function : ir::subgraphsOf(module)) {
    const ir::LastingNames names(function);
    auto addNode = [&](uint32_t id, Value value) {
      aliases.try_emplace(formatted("#{0}", id), names[value]);
    };
    ir::forEachValue(function, [&](Value value) { addNode(ir::idOf(value.getLoc()).self, value); });
    Operation *terminator = function.front().getTerminator();
    for (OpOperand &output : terminator->getOpOperands())
      addNode(ir::idOf(terminator->getLoc()).self + output.getOperandNumber(), output.get());
    const ir::TensorTable table(function);
    for (const auto &[value, name] : table.entries())
      if (name != ir::sourceNameOf(value))
        aliases.try_emplace(printable(name), names[value]);
  }
  return aliases;
}

std::vector<Rule> withLastingNames(std::vector<Rule> rules, ModuleOp module) {
  const llvm::StringMap<std::string> aliases = aliasesIn(module);
  for (Rule &rule : rules) {
    if (const auto found = aliases.find(rule.text);
        rule.match == Rule::Match::Name && found != aliases.end()) {
      if (found->second.empty())
        fail("a rule cannot name an op that a pass has made");
      rule.text = found->second;
    }
    recipe::validate(rule);
  }
  return rules;
}

/// Edits that follow one another share a step, so that no value is rounded twice.
EditPlan planForQuantized(const History &history, Recipe recipe, const std::vector<Rule> &rules) {
  auto hasRules = [](const HistoryEntry &entry) { return !entry.rules.empty(); };
  EditPlan plan{.base = history.current() - (hasRules(history.currentEntry()) ? 1 : 0)};
  plan.rules =
      llvm::any_of(history.entries(), hasRules) ? history.currentEntry().rules : recipe.rules;
  recipe::addRules(plan.rules, rules);
  recipe.rules.clear();
  for (size_t index = 0; index <= plan.base; ++index)
    recipe::addRules(recipe.rules, history.entries()[index].rules);
  recipe::addRules(recipe.rules, plan.rules);
  plan.recipe = std::move(recipe);
  plan.steps = {stageForRules(plan.rules)};
  plan.landing = plan.base + 1;
  return plan;
}

EditPlan planForFloat(const History &history, Recipe recipe, const std::vector<Stage> &stages) {
  const std::deque<HistoryEntry> &entries = history.entries();
  const size_t before = std::ranges::find(stages, rulesPass, &Stage::pass) - stages.begin();
  EditPlan plan{.recipe = std::move(recipe), .landing = history.current()};
  plan.rules = plan.recipe.rules;
  while (plan.base + 1 < entries.size() &&
         (entries[plan.base].stagesDone < before || entries[plan.base + 1].stagesDone == before))
    ++plan.base;
  size_t last = history.current();
  for (size_t index = last; index < entries.size(); ++index)
    if (index > plan.base && entries[index].plannedPipeline.empty())
      last = index;
  if (entries[plan.base].stagesDone < before || last < plan.base)
    return plan;

  plan.steps = {stages[before]};
  for (size_t index = plan.base; index <= last; ++index) {
    const HistoryEntry &entry = entries[index];
    if (index > plan.base && entry.plannedPipeline.empty())
      plan.steps.push_back({entry.step.title, "", entry.step.pipeline});
    else if (index > plan.base && entry.rules.empty())
      plan.steps.push_back(llvm::is_contained(entry.passes, repairPass)
                               ? Stage{entry.step.title, repairPass, entry.plannedPipeline}
                               : *std::ranges::find(stages, entry.step.title, &Stage::title));
    if (index == history.current())
      plan.landing = plan.base + plan.steps.size();
  }
  return plan;
}

/// Keeps the steps of the first `kept` stages, and runs on until `wanted` stages are done.
EditPlan planUpTo(const History &history, Recipe recipe, const std::vector<Stage> &stages,
                  size_t kept, size_t wanted) {
  const std::deque<HistoryEntry> &entries = history.entries();
  EditPlan plan{.recipe = std::move(recipe)};
  plan.rules = plan.recipe.rules;
  while (plan.base + 1 < entries.size() && entries[plan.base + 1].stagesDone <= kept)
    ++plan.base;
  size_t done = entries[plan.base].stagesDone;
  for (size_t index = plan.base + 1; index <= history.current(); ++index) {
    const HistoryEntry &entry = entries[index];
    plan.steps.push_back(entry.plannedPipeline.empty()
                             ? Stage{entry.step.title, "", entry.step.pipeline}
                             : stages[done]);
    done = entry.stagesDone;
  }
  for (; done < wanted; ++done)
    plan.steps.push_back(stages[done]);
  plan.landing = plan.base + plan.steps.size();
  return plan;
}

} // namespace

void Session::Impl::undoably(const std::string &title, llvm::function_ref<void()> work) {
  if (history.isInAction())
    return work();
  history.beginAction(title, recipe);
  llvm::scope_exit rollBack([&] {
    history.cancelAction(recipe);
    countStages();
  });
  work();
  rollBack.release();
  history.endAction(recipe);
}

void Session::Impl::adopt(const Recipe &next) {
  recipe::validate(next);
  const bool hasSameRules = next.rules == recipe.rules;
  recipe = next;
  countStages();
  const std::vector<Stage> plan = stages();
  size_t done = 0;
  history.dropFrom([&](const HistoryEntry &entry) {
    const size_t stage = std::exchange(done, entry.stagesDone);
    if (cameQuantized && !entry.rules.empty())
      return !hasSameRules;
    return !entry.plannedPipeline.empty() &&
           (stage >= plan.size() || plan[stage].pipeline != entry.plannedPipeline);
  });
}

void Session::Impl::checkRulesEarly() const {
  const ModuleOp module = *history.entries().back().end.module;
  if (!recipe.rules.empty() && !needsLowering(module))
    concerning(model.string(), [&] { passes::matchRules(module, recipe.rules); });
}

size_t Session::Impl::stagesBeforeCalibration() const {
  const std::vector<Stage> plan = stages();
  return std::ranges::find(plan, calibrationPass, &Stage::pass) - plan.begin();
}

size_t Session::Impl::stepBeforeCalibration() const {
  const size_t before = stagesBeforeCalibration();
  size_t step = 0;
  while (step + 1 < history.entries().size() && history.entries()[step + 1].stagesDone <= before)
    ++step;
  return step;
}

HistoryEntry &Session::Impl::replaceCalibration(OwningOpRef<ModuleOp> module, Step step) {
  const std::vector<Stage> plan = stages();
  const size_t before = stagesBeforeCalibration();
  if (before == plan.size() || history.entries().back().stagesDone < before)
    throw std::logic_error("the history has not come as far as calibration");
  history.goTo(stepBeforeCalibration());
  HistoryEntry &entry = history.append(std::move(module), std::move(step));
  entry.passes = {calibrationPass};
  entry.plannedPipeline = plan[before].pipeline;
  countStages();
  return entry;
}

EditPlan Session::Impl::planEdit(const std::vector<Rule> &given) const {
  if (given.empty())
    fail("{0}: an edit needs a rule", model.string());
  return concerning(model.string(), [&] {
    const std::vector<Rule> rules = withLastingNames(given, history.module());
    if (cameQuantized)
      return planForQuantized(history, recipe, rules);
    Recipe next = recipe;
    recipe::addRules(next.rules, rules);
    recipe::validate(next);
    return planForFloat(history, next, stagesFor(next, startsWithLowering));
  });
}

std::optional<EditPlan> Session::Impl::planFix(const snapshot::Fix &fix) const {
  if (cameQuantized)
    return std::nullopt;
  const std::vector<Stage> before = stages();
  const size_t done = history.currentEntry().stagesDone;
  const bool isFloat = done <= quantizingBegin(before, startsWithLowering);
  Recipe next = recipe;
  if (fix.repair) {
    recipe::Repair repair = *fix.repair;
    repair.isBeforeQuantizing = isFloat;
    // From a step before its own, the fault that it repairs still shows.
    const bool isToCome =
        done < (isFloat ? quantizingBegin(before, startsWithLowering) : before.size());
    if (!isToCome || !llvm::is_contained(next.repairs, repair))
      next.repairs.push_back(std::move(repair));
  } else if (fix.makesIoInteger && !isFloat && recipe.io == recipe::IoType::Float &&
             recipe::needsSamples(recipe.mode)) {
    next.io = recipe::ioTypesOf(recipe.mode)[1];
  } else {
    return std::nullopt;
  }
  const std::vector<Stage> after = stagesFor(next, startsWithLowering);
  const size_t wanted = isFloat ? quantizingBegin(after, startsWithLowering) : after.size();
  const size_t same =
      std::ranges::mismatch(before, after, {}, &Stage::pipeline, &Stage::pipeline).in1 -
      before.begin();
  return planUpTo(history, next, after, std::min(same, wanted - 1), wanted);
}

OwningOpRef<ModuleOp> Session::Impl::editedCopy(const EditPlan &plan, const Job &job) const {
  OwningOpRef<ModuleOp> copy = history.copyOfStep(std::min(plan.base, plan.landing));
  for (size_t index = 0; plan.base + index < plan.landing; ++index) {
    concerning(model.string(),
               [&] { runPipeline(*copy, plan.steps[index].pipeline, samples, job); });
    ir::assignIds(*copy);
  }
  return copy;
}

void Session::Impl::carryOut(const EditPlan &plan, const Job &job) {
  if (plan.steps.empty()) {
    adopt(plan.recipe);
    return checkRulesEarly();
  }
  recipe = plan.recipe;
  history.goTo(plan.base);
  for (const Stage &step : plan.steps) {
    if (step.pass.empty())
      append(step.title, step.pipeline, job).step.title = step.title;
    else if (HistoryEntry &entry = appendStage(step, job); step.pass == rulesPass)
      entry.rules = plan.rules;
  }
  history.goTo(plan.landing);
}

void Session::edit(const std::vector<Rule> &rules, const std::string &title, const Job &job) {
  const EditPlan plan = impl_->planEdit(rules);
  impl_->undoably(title, [&] { impl_->carryOut(plan, job); });
}

void Session::undo(const Job &) {
  impl_->history.undo(impl_->recipe);
  impl_->countStages();
}

void Session::redo(const Job &) {
  impl_->history.redo(impl_->recipe);
  impl_->countStages();
}

} // namespace quantlens::session
