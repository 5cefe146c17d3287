#pragma once

#include "core/session/Project.h"
#include "ui/Document.h"

#include <atomic>
#include <deque>
#include <memory>

namespace quantlens::ui {

/// What the worker thread owns: the session, and the layouts of its recent steps.
class Backend {
public:
  /// If this throws, the model that was open stays.
  void open(const std::filesystem::path &model, const formats::ImportOptions &options,
            const Job &job);
  /// Of the open model and `other`, shows the quantized one, with the float one as its reference.
  /// If this throws, the model that was open stays.
  void compareWith(const std::filesystem::path &other, const Job &job);
  /// Throws an Error if no model is open.
  session::Project &project();
  session::Session &session() { return project().session(); }
  /// Takes the place of the open model, unless this throws.
  void adopt(std::unique_ptr<session::Project> opened, const Job &job,
             const snapshot::Folding &folding = {});
  /// For the pictures that are made from now on. Unlike all else, it may be called on any thread.
  void setFolding(const snapshot::Folding &folding) {
    folding_ = std::make_shared<snapshot::Folding>(folding);
  }

  /// The session's current step, laid out; null if no model is open.
  std::shared_ptr<const Document> document(const Job &job);
  /// Goes back to the place of the last document, if the session still has it.
  void returnToShownStep();

private:
  void noteShown(const session::State &state);
  std::shared_ptr<const Picture> pictureOf(const session::State &state, const Job &job);

  std::unique_ptr<session::Project> project_;
  int opening_ = 0;
  /// Of the model as its file has it.
  Narrowing narrowing_ = Narrowing::None;
  size_t shownStep_ = 0;
  std::optional<size_t> shownPosition_;
  std::atomic<std::shared_ptr<const snapshot::Folding>> folding_;
  /// The most recently used first.
  std::deque<std::shared_ptr<const Picture>> pictures_;
};

} // namespace quantlens::ui
