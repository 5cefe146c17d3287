#include "ui/Backend.h"

#include "core/support/Error.h"
#include "ui/Bulky.h"

#include <algorithm>

namespace quantlens::ui {

void Backend::open(const std::filesystem::path &model, const formats::ImportOptions &options,
                   const Job &job) {
  // A folder's name may end in a slash, and the window names the model by its last part.
  auto opened = std::make_unique<session::Project>(
      model.has_filename() ? model : model.parent_path(), job, options);
  if (!options.signature.empty())
    opened->session().setRecipe({.signature = options.signature});
  adopt(std::move(opened), job);
}

void Backend::compareWith(const std::filesystem::path &other, const Job &job) {
  const session::State state = session().state();
  if (narrowing_ < Narrowing::IntegerOps) {
    auto opened = std::make_unique<session::Project>(other, job);
    if (narrowingOf(opened->imported()) > narrowing_) {
      opened->session().setRecipe({.signature = state.recipe.signature});
      opened->session().setReference(state.model, job);
      if (!state.samples.empty())
        opened->session().setSamples(state.samples, job);
      adopt(std::move(opened), job);
      return;
    }
  }
  session().setReference(other, job);
}

void Backend::adopt(std::unique_ptr<session::Project> opened, const Job &job,
                    const snapshot::Folding &folding) {
  const session::State state = opened->session().state();
  pictures_ = {makeBulky<Picture>(state.snapshot, job, folding)};
  setFolding(folding);
  narrowing_ =
      state.current == 0 ? pictures_.front()->narrowing() : narrowingOf(opened->imported());
  opened->session().rememberResults();
  project_ = std::move(opened);
  ++opening_;
  noteShown(state);
}

void Backend::noteShown(const session::State &state) {
  shownStep_ = state.current;
  shownPosition_ = state.inside ? std::optional(state.inside->position) : std::nullopt;
}

session::Project &Backend::project() {
  if (!project_)
    throw Error("no model is open");
  return *project_;
}

std::shared_ptr<const Document> Backend::document(const Job &job) {
  if (!project_)
    return nullptr;
  session::State state = session().state();
  std::shared_ptr<const Picture> picture = pictureOf(state, job);
  noteShown(state);
  auto document = makeBulky<Document>(std::move(state), std::move(picture), opening_, narrowing_);
  document->hasUnsavedWork = project_->hasUnsavedWork();
  document->workOnSamples = session().workOnSamples();
  document->sessionFile = project_->file();
  return document;
}

void Backend::returnToShownStep() {
  if (!project_)
    return;
  const session::State state = session().state();
  if (shownStep_ >= state.steps.size() || !state.steps[shownStep_].hasRun)
    return;
  // Leaving the step would throw away the replay that is shown.
  if (!shownPosition_ || state.current != shownStep_)
    session().goTo(shownStep_);
  if (shownPosition_ && *shownPosition_ <= state.steps[shownStep_].smallStepCount)
    session().seek(*shownPosition_);
}

std::shared_ptr<const Picture> Backend::pictureOf(const session::State &state, const Job &job) {
  constexpr size_t mostPictures = 8;
  const std::shared_ptr<const snapshot::Folding> folding = folding_;
  // The view has refolded the one that it shows by itself.
  const auto known = std::ranges::find_if(pictures_, [&](const auto &picture) {
    return &picture->snapshot() == state.snapshot.get() &&
           (picture == pictures_.front() || picture->scenes()->folding == *folding);
  });
  if (known == pictures_.end())
    pictures_.push_front(makeBulky<Picture>(state.snapshot, job, *folding));
  else
    std::rotate(pictures_.begin(), known, known + 1);
  if (pictures_.size() > mostPictures)
    pictures_.pop_back();
  return pictures_.front();
}

} // namespace quantlens::ui
