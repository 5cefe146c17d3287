#include "ui/Backend.h"

#include "core/support/Error.h"

#include <algorithm>

namespace quantlens::ui {

void Backend::open(const std::filesystem::path &model, const Job &job) {
  auto opened = std::make_unique<session::Session>(model, job);
  pictures_ = {pictureOf(opened->state(), job)};
  session_ = std::move(opened);
  ++opening_;
  shownStep_ = 0;
}

session::Session &Backend::session() {
  if (!session_)
    throw Error("no model is open");
  return *session_;
}

std::shared_ptr<const Document> Backend::document(const Job &job) {
  if (!session_)
    return nullptr;
  auto document = std::make_shared<Document>();
  document->state = session_->state();
  document->picture = pictureOf(document->state, job);
  document->opening = opening_;
  shownStep_ = document->state.current;
  return document;
}

void Backend::returnToShownStep() {
  if (!session_)
    return;
  const std::vector<session::Step> steps = session_->state().steps;
  if (shownStep_ < steps.size() && steps[shownStep_].hasRun)
    session_->goTo(shownStep_);
}

std::shared_ptr<const Picture> Backend::pictureOf(const session::State &state, const Job &job) {
  constexpr size_t mostPictures = 8;
  const auto known = std::ranges::find(pictures_, state.snapshot.get(),
                                       [](const auto &picture) { return &picture->snapshot(); });
  if (known == pictures_.end())
    pictures_.push_front(std::make_shared<Picture>(state.snapshot, placer_, job));
  else
    std::rotate(pictures_.begin(), known, known + 1);
  if (pictures_.size() > mostPictures)
    pictures_.pop_back();
  return pictures_.front();
}

} // namespace quantlens::ui
