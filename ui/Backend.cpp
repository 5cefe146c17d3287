#include "ui/Backend.h"

#include "core/support/Error.h"

#include <algorithm>

namespace quantlens::ui {

void Backend::open(const std::filesystem::path &model, const formats::ImportOptions &options,
                   const Job &job) {
  // A folder's name may end in a slash, and the window names the model by its last part.
  auto opened = std::make_unique<session::Session>(
      model.has_filename() ? model : model.parent_path(), job, options);
  if (!options.signature.empty())
    opened->setRecipe({.signature = options.signature});
  adopt(std::move(opened), job);
}

void Backend::compareWith(const std::filesystem::path &other, const Job &job) {
  const session::State state = session().state();
  if (narrowing_ < Narrowing::IntegerOps) {
    auto opened = std::make_unique<session::Session>(other, job);
    if (narrowingOf(*opened->state().snapshot) > narrowing_) {
      opened->setRecipe({.signature = state.recipe.signature});
      opened->setReference(state.model, job);
      if (!state.samples.empty())
        opened->setSamples(state.samples, job);
      adopt(std::move(opened), job);
      return;
    }
  }
  session_->setReference(other, job);
}

void Backend::adopt(std::unique_ptr<session::Session> opened, const Job &job) {
  pictures_ = {pictureOf(opened->state(), job)};
  narrowing_ = pictures_.front()->narrowing();
  session_ = std::move(opened);
  ++opening_;
  shownStep_ = 0;
  shownPosition_.reset();
}

session::Session &Backend::session() {
  if (!session_)
    throw Error("no model is open");
  return *session_;
}

std::shared_ptr<const Document> Backend::document(const Job &job) {
  if (!session_)
    return nullptr;
  session::State state = session_->state();
  std::shared_ptr<const Picture> picture = pictureOf(state, job);
  shownStep_ = state.current;
  shownPosition_ = state.inside ? std::optional(state.inside->position) : std::nullopt;
  return std::make_shared<const Document>(std::move(state), std::move(picture), opening_,
                                          narrowing_);
}

void Backend::returnToShownStep() {
  if (!session_)
    return;
  const session::State state = session_->state();
  if (shownStep_ >= state.steps.size() || !state.steps[shownStep_].hasRun)
    return;
  // Leaving the step would throw away the replay that is shown.
  if (!shownPosition_ || state.current != shownStep_)
    session_->goTo(shownStep_);
  if (shownPosition_ && *shownPosition_ <= state.steps[shownStep_].smallStepCount)
    session_->seek(*shownPosition_);
}

std::shared_ptr<const Picture> Backend::pictureOf(const session::State &state, const Job &job) {
  constexpr size_t mostPictures = 8;
  const auto known = std::ranges::find(pictures_, state.snapshot.get(),
                                       [](const auto &picture) { return &picture->snapshot(); });
  if (known == pictures_.end())
    pictures_.push_front(std::make_shared<Picture>(state.snapshot, job));
  else
    std::rotate(pictures_.begin(), known, known + 1);
  if (pictures_.size() > mostPictures)
    pictures_.pop_back();
  return pictures_.front();
}

} // namespace quantlens::ui
