#include "core/session/Project.h"

#include "core/session/ExportRequest.h"
#include "core/session/ModelFiles.h"
#include "core/session/SessionFile.h"
#include "core/snapshot/ExportSummary.h"
#include "core/support/Digest.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

namespace quantlens::session {
namespace fs = std::filesystem;

Project::Project(const fs::path &model, const Job &job, const formats::ImportOptions &options)
    : modelDigest_(digestOf(filesOfModel(model), job)), session_(model, job, options) {
  session_.keepSnapshots(job);
  imported_ = session_.state().snapshot;
}

Project::Project(const SavedSession &saved, const Job &job)
    : Project(saved.model, job, saved.importOptions) {
  session_.restoreRecipe(saved.recipe);
  isModelChanged_ = !saved.modelDigest.empty() && saved.modelDigest != modelDigest_;
  if (isModelChanged_)
    remarks_.push_back(saved.model.filename().string() + " has changed, and is used as it is now.");
  if (!saved.reference.empty())
    attempt("The float model was left out", [&] { session_.setReference(saved.reference, job); });
  restoreSamples(saved, job);
  restoreSteps(saved, job);
}

void Project::noteLoss(const std::string &remark) {
  remarks_.push_back(remark);
  if (firstLoss_.empty())
    firstLoss_ = remark;
}

std::string Project::digestOfSamples(const samples::Source &samples) {
  // A folder may hold gigabytes, which is too much to read for an autosave.
  std::error_code code;
  if (!fs::is_regular_file(samples.path, code))
    return "";
  const std::tuple now(samples.path, fs::last_write_time(samples.path, code),
                       fs::file_size(samples.path, code));
  if (std::exchange(digestedSamples_, now) != now)
    samplesDigest_ = digestOf({&samples.path, 1});
  return samplesDigest_;
}

bool Project::attempt(const std::string &loss, const std::function<void()> &restore) {
  try {
    restore();
    return true;
  } catch (const Error &error) {
    noteLoss(loss + ": " + error.what());
    return false;
  }
}

void Project::restoreSamples(const SavedSession &saved, const Job &job) {
  if (saved.samples.empty() ||
      !attempt("The samples were left out", [&] { session_.setSamples(saved.samples, job); }))
    return;
  if (!saved.samplesDigest.empty() && saved.samplesDigest != digestOfSamples(saved.samples))
    remarks_.push_back(saved.samples.path.filename().string() +
                       " has changed, so ranges and figures may differ.");
}

void Project::restoreSteps(const SavedSession &saved, const Job &job) {
  size_t done = 0;
  for (const SavedStep &step : saved.steps) {
    const auto restore = [&] {
      if (!step.tuned || !isModelChanged_)
        return session_.restoreStep(step, job);
      noteLoss("The tuning holds the old weights, so it was left out. Tune again.");
      session_.restoreStep({"calibrate", step.stage, step.stage}, job);
    };
    if (!attempt(formatted("The steps from '{0}' on were left out", printable(step.title)),
                 restore))
      break;
    ++done;
    job.throwIfCancelled();
  }
  session_.goTo(std::min(saved.current, done));
  if (!saved.position || saved.current > done)
    return;
  if (const size_t count = session_.state().steps[saved.current].smallStepCount; count > 0)
    session_.seek(std::min(*saved.position, count), job);
}

void Project::cameFrom(const fs::path &file) {
  saved_ = session_.work();
  if (isComplete())
    file_ = file;
}

std::unique_ptr<Project> Project::reloaded(const Job &job) {
  SavedSession saved = capture({});
  saved.samplesDigest.clear();
  auto next = std::make_unique<Project>(saved, job);
  if (next->isComplete())
    next->file_ = file_;
  if (saved_ == session_.work())
    next->saved_ = next->session_.work();
  return next;
}

bool Project::hasUnsavedWork() const {
  const Work work = session_.work();
  return work != saved_ && work != exported_ && (!work.isTrivial() || !file_.empty());
}

SavedSession Project::capture(const View &view) {
  const State state = session_.state();
  return {.model = state.model,
          .modelDigest = modelDigest_,
          .importOptions = state.importOptions,
          .reference = state.reference,
          .samples = state.samples,
          // The steps rest on contents that are gone, which no file will match.
          .samplesDigest =
              session_.areSamplesOutdated() ? "outdated" : digestOfSamples(state.samples),
          .recipe = state.recipe,
          .steps = session_.savedSteps(),
          .current = state.current,
          .position = state.inside ? std::optional(state.inside->position) : std::nullopt,
          .view = view};
}

void Project::save(const fs::path &file, const View &view) {
  writeSession(capture(view), file);
  file_ = file;
  saved_ = session_.work();
}

snapshot::ExportSummary Project::exportModel(const ExportRequest &request, const Job &job) {
  snapshot::ExportSummary summary = session_.exportModel(request, job);
  if (!request.part && session_.showsAllWork())
    exported_ = session_.work();
  return summary;
}

void Project::autosave(const fs::path &file, const View &view) {
  if (!hasUnsavedWork()) {
    autosaved_.reset();
    std::error_code code;
    fs::remove(file, code);
    return;
  }
  const State state = session_.state();
  const std::tuple now(session_.work(), state.samples,
                       size_t(std::ranges::count(state.steps, true, &Step::hasRun)));
  // Noted first, so that a full disk is reported once for each change.
  if (std::exchange(autosaved_, now) != now)
    writeSession(capture(view), file);
}

} // namespace quantlens::session
