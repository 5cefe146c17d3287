// Saving, reopening and reloading.

#include "core/session/SessionFile.h"
#include "core/support/Error.h"
#include "images/QtImageDecoder.h"
#include "ui/Strings.h"
#include "ui/Workbench.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::ui {
namespace fs = std::filesystem;
using session::Project;

namespace {

/// In the order of ColourBy.
constexpr std::array<std::string_view, 3> colourings = {"precision", "state", "error"};

std::pair<std::unique_ptr<Project>, session::View> reopen(const fs::path &file, const Job &job) {
  session::SavedSession saved = session::readSession(file);
  saved.samples.imageDecoder = images::decoder();
  return {concerning(file.string(), [&] { return std::make_unique<Project>(saved, job); }),
          saved.view};
}

} // namespace

void Workbench::openSession(const fs::path &file) {
  cancel();
  submit("Opening the session", [this, file](const Job &job) {
    auto [project, view] = reopen(file, job);
    project->cameFrom(file);
    adopt(std::move(project), view, job);
  });
}

void Workbench::recover(const fs::path &file, const fs::path &ownAutosave) {
  cancel();
  submit("Recovering the work", [this, file, ownAutosave](const Job &job) {
    auto [project, view] = reopen(file, job);
    adopt(std::move(project), view, job);
    // One that did not come back whole is offered again.
    if (std::error_code code; backend_.project().isComplete())
      fs::rename(file, ownAutosave, code);
  });
}

void Workbench::reload() {
  cancel();
  submit("Reloading the model", [this, shown = view()](const Job &job) {
    adopt(backend_.project().reloaded(job), shown, job);
  });
}

void Workbench::adopt(std::unique_ptr<Project> project, const session::View &view, const Job &job) {
  session::View shown = view;
  if (project->isModelChanged()) {
    shown.selection.clear();
    shown.camera.reset();
  }
  const QString remarks = toQt(llvm::join(project->remarks(), "\n"));
  const auto tell = project->isComplete() ? &Workbench::noticed : &Workbench::warned;
  backend_.adopt(std::move(project), job, view.folding.value_or(snapshot::Folding()));
  onUiThread([=, this] {
    answers_.emplace_back([=, this] {
      restore(shown);
      if (!remarks.isEmpty())
        Q_EMIT(this->*tell)(remarks);
    });
  });
}

void Workbench::restore(const session::View &view) {
  if (view.target != *target_)
    setTarget(view.target);
  if (const auto *found = std::ranges::find(colourings, view.colouring); found != colourings.end())
    setColourBy(static_cast<ColourBy>(found - colourings.begin()));
  selectAll(view.selection);
  // The selection may lie in a folded group, which has just begun to unfold.
  setFolding(view.folding.value_or(snapshot::Folding()));
  Q_EMIT viewRestored(view);
}

session::View Workbench::view() const {
  return {.target = *target_,
          .selection = selected_,
          .colouring = std::string(
              chosenColouring_ ? colourings[static_cast<size_t>(*chosenColouring_)] : ""),
          .folding = folding_};
}

void Workbench::saveSession(const fs::path &file, const session::View &view,
                            const std::function<void()> &then) {
  const int opening = document_->opening;
  perform("Saving the session", [=, this](session::Session &, const Job &job) {
    if (backend_.document(job)->opening != opening)
      fail("{0}: not written, because another model has been opened meanwhile", file.string());
    backend_.project().save(file, view);
    return [=, this] {
      Q_EMIT noticed("Saved " + toQt(file));
      then();
    };
  });
}

void Workbench::autosave(const fs::path &file, const session::View &view) {
  queue_.post([=, this] {
    try {
      backend_.project().autosave(file, view);
    } catch (const std::exception &error) {
      onUiThread([this, message = toQt("The work is not autosaved: " + messageOf(error))] {
        Q_EMIT warned(message);
      });
    }
  });
}

} // namespace quantlens::ui
