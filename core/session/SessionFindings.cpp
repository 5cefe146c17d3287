#include "core/checks/Checks.h"
#include "core/exec/Lowering.h"
#include "core/formats/tflite/Export.h"
#include "core/ir/OpId.h"
#include "core/session/PassRunner.h"
#include "core/session/SessionImpl.h"
#include "core/snapshot/Targets.h"
#include "core/support/Error.h"

#include <llvm/ADT/ScopeExit.h>

#include <set>

namespace quantlens::session {
using mlir::ModuleOp;
using namespace snapshot;

/// Reading all samples takes long, and they are checked after every step.
struct SurveyedSamples {
  samples::Source source;
  std::string signature;
  std::optional<samples::Survey> survey;
  std::string fault;
};

namespace {

bool holdsRanges(ModuleOp module) {
  return module.walk([](ir::quantfork::StatsOp) { return mlir::WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Counts and hashes what is written to it.
class Fingerprint : public llvm::raw_ostream {
public:
  Fingerprint() : raw_ostream(/*unbuffered=*/true) {}

  uint64_t digest() const { return hash_; }

private:
  void write_impl(const char *bytes, size_t size) override {
    count_ += size;
    hash_ = llvm::hash_combine(hash_, llvm::StringRef(bytes, size));
  }
  uint64_t current_pos() const override { return count_; }

  uint64_t count_ = 0;
  uint64_t hash_ = 0;
};

std::optional<double> worstPartOf(const Comparison &comparison) {
  std::optional<double> worst;
  auto take = [&](double sqnrDb) { worst = std::min(worst.value_or(sqnrDb), sqnrDb); };
  for (const OutputError &output : comparison.outputs) {
    take(output.accumulated.sqnrDb);
    if (output.layer != none)
      for (const SliceError &slice : comparison.layers[output.layer].slices)
        take(slice.accumulated.sqnrDb);
  }
  return worst;
}

bool remainsIn(const Findings &findings, const Finding &wanted) {
  const std::set<NodeId> nodes(wanted.nodes.begin(), wanted.nodes.end());
  return llvm::any_of(findings.found, [&](const Finding &found) {
    return found.id == wanted.id && found.reason == wanted.reason &&
           (nodes.empty() ||
            llvm::any_of(found.nodes, [&](NodeId node) { return nodes.contains(node); }));
  });
}

} // namespace

Findings Session::Impl::findingsOn(ModuleOp module, const Target &target,
                                   const Comparison *comparison, const Job &job) {
  checks::Circumstances circumstances{target, comparison};
  if (!samples.empty()) {
    if (!surveyed || surveyed->source != samples || surveyed->signature != recipe.signature) {
      SurveyedSamples fresh{samples, recipe.signature};
      try {
        fresh.survey = samples::survey(
            exec::openSamples(entryFunction(imported(), recipe.signature), samples), job);
      } catch (const Error &error) {
        fresh.fault = error.what();
      }
      surveyed = std::make_shared<const SurveyedSamples>(std::move(fresh));
    }
    circumstances.survey = surveyed->survey ? &*surveyed->survey : nullptr;
    circumstances.samplesFault = surveyed->fault;
  }
  circumstances.hasFloatSource = !cameQuantized;
  const size_t done = history.currentEntry().stagesDone;
  circumstances.isUnfinished =
      history.position() ||
      (!isEditOnly() && done > quantizingBegin(stages(), startsWithLowering) &&
       done < quantizingEnd(stages()));
  for (size_t step = 1; step <= history.current(); ++step) {
    const HistoryEntry &entry = history.entries()[step];
    circumstances.isTuned |= entry.tuning != nullptr;
    if (holdsRanges(*entry.end.module))
      circumstances.calibrated = *entry.end.module;
  }
  job.report("Checking the model");
  return concerning(model.string(), [&] { return checks::check(module, circumstances, job); });
}

Findings Session::check(const Target &target, const Job &job) {
  const std::shared_ptr<const Comparison> comparison =
      impl_->samples.empty() ? nullptr : state().comparison;
  return impl_->findingsOn(impl_->history.module(), target, comparison.get(), job);
}

FixPreview Session::previewFix(const Finding &finding, const Fix &fix, const Target &target,
                               const Job &job) {
  Impl &self = *impl_;
  const llvm::scope_exit release([&] { self.history.releaseUnusedWeights(); });
  FixPreview preview{.isFromRandomInputs = self.samples.isRandom()};
  auto measure = [&](ModuleOp module, FixPreview::Side &side) {
    std::shared_ptr<const Comparison> comparison;
    try {
      if (!self.samples.empty())
        comparison = module == self.history.module()
                         ? compare(Detail::Layers, job)
                         : std::make_shared<const Comparison>(
                               self.compareWithReference(module, Detail::Layers, job));
    } catch (const Error &) {
      // What needs a fix often cannot run. It then has no figures.
      comparison.reset();
    }
    Findings findings = self.findingsOn(module, target, comparison.get(), job);
    Fingerprint file;
    tflite::exportModel(*self.runnableCopyOf(module, beforeExport, job), file);
    side = {file.tell(), countOf(findings, Severity::Error), countOf(findings, Severity::Warning),
            comparison ? comparison->outputSqnrDb : std::nullopt,
            comparison ? worstPartOf(*comparison) : std::nullopt};
    return findings;
  };
  measure(self.history.module(), preview.before);
  preview.removesFinding = !remainsIn(measure(*self.fixedCopy(fix, job), preview.after), finding);
  return preview;
}

mlir::OwningOpRef<ModuleOp> Session::Impl::fixedCopy(const Fix &fix, const Job &job) const {
  if (fix.pipeline.empty())
    return editedCopy(planEdit(fix.rules), job);
  if (const std::optional<EditPlan> plan = planFix(fix))
    return editedCopy(*plan, job);
  // Only a model that came quantized gets both.
  const std::string pipeline =
      fix.pipeline + (fix.rules.empty() ? "" : "," + stageForRules(fix.rules).pipeline);
  mlir::OwningOpRef<ModuleOp> copy = history.copyOfStep(history.current());
  concerning(model.string(), [&] { runPipeline(*copy, pipeline, samples, job); });
  ir::assignIds(*copy);
  return copy;
}

void Session::applyFix(const Fix &fix, const Job &job) {
  Impl &self = *impl_;
  auto fingerprint = [&] {
    Fingerprint file;
    tflite::exportModel(*self.runnableCopyOf(self.history.module(), beforeExport, job), file);
    return file.digest();
  };
  // A repair is offered only where it has work, but a rule may turn out to be in vain.
  const bool isVerified = fix.pipeline.empty() &&
                          (self.cameQuantized ||
                           self.history.currentEntry().stagesDone >= quantizingEnd(self.stages()));
  self.undoably(fix.title, [&] {
    const uint64_t before = isVerified ? fingerprint() : 0;
    if (const std::optional<EditPlan> plan = self.planFix(fix))
      self.carryOut(*plan, job);
    else if (!fix.pipeline.empty())
      self.append(fix.title, fix.pipeline, job).step.title = fix.title;
    if (!fix.rules.empty())
      edit(fix.rules, fix.title, job);
    if (isVerified && fingerprint() == before) {
      const std::vector<Warning> &warnings = self.history.currentEntry().step.warnings;
      fail("{0}: '{1}' would change nothing{2}", self.model.string(), fix.title,
           warnings.empty() ? "" : ": " + warnings.front().message);
    }
  });
}

std::vector<std::string> Session::fixAll(const Target &target, const Job &job) {
  std::vector<std::string> titles;
  // A fix can uncover the next fault, but none is tried twice.
  std::set<std::string> tried;
  auto nextFix = [&]() -> std::optional<Fix> {
    for (const Finding &finding :
         impl_->findingsOn(impl_->history.module(), target, nullptr, job).found)
      for (const Fix &fix : finding.fixes)
        if (finding.severity != Severity::Note && !fix.needsChoice &&
            tried.insert(fix.pipeline).second)
          return fix;
    return std::nullopt;
  };
  if (std::optional<Fix> fix = nextFix()) {
    impl_->undoably("Apply the fixes that need no choice", [&] {
      for (; fix; fix = nextFix()) {
        try {
          applyFix(*fix, job);
          titles.push_back(fix->title);
        } catch (const Error &) {
          // Its finding stays, and the other faults are still worth repairing.
          continue;
        }
      }
    });
  }
  return titles;
}

} // namespace quantlens::session
