#pragma once

#include "core/session/Session.h"
#include "core/session/Work.h"

namespace quantlens::session {

struct SavedSession;
struct View;

/// A session, with what is known of where its work is kept.
class Project {
public:
  Project(const std::filesystem::path &model, const Job &job,
          const formats::ImportOptions &options = {});
  /// Brings back as much as it can; `remarks` tells of the rest. Throws only without a model.
  Project(const SavedSession &saved, const Job &job);

  Session &session() { return session_; }
  /// Of the model as its file has it.
  const snapshot::Snapshot &imported() const { return *imported_; }
  /// Sentences on what was not as it had been saved.
  const std::vector<std::string> &remarks() const { return remarks_; }
  /// Where `save` last wrote, or what `cameFrom` named; else empty.
  const std::filesystem::path &file() const { return file_; }
  /// Ties it to the file that it was read from, unless saving there would lose a part of that.
  void cameFrom(const std::filesystem::path &file);
  bool isComplete() const { return firstLoss_.empty(); }
  /// The first of the remarks that tells of something left out.
  const std::string &firstLoss() const { return firstLoss_; }
  /// Since it was saved; node ids then mean nothing.
  bool isModelChanged() const { return isModelChanged_; }
  /// The same work on the model as its file is now.
  std::unique_ptr<Project> reloaded(const Job &job);

  /// Neither saved nor exported.
  bool hasUnsavedWork() const;
  void save(const std::filesystem::path &file, const View &view);
  snapshot::ExportSummary exportModel(const ExportRequest &request, const Job &job);
  /// Makes `file` hold the unsaved work, or removes it if there is none.
  void autosave(const std::filesystem::path &file, const View &view);

private:
  SavedSession capture(const View &view);
  std::string digestOfSamples(const samples::Source &samples);
  void restoreSamples(const SavedSession &saved, const Job &job);
  void restoreSteps(const SavedSession &saved, const Job &job);
  void noteLoss(const std::string &remark);
  /// An Error from `restore` becomes a remark.
  bool attempt(const std::string &loss, const std::function<void()> &restore);

  std::string modelDigest_;
  Session session_;
  std::shared_ptr<const snapshot::Snapshot> imported_;
  std::filesystem::path file_;
  std::vector<std::string> remarks_;
  bool isModelChanged_ = false;
  std::string firstLoss_;
  std::optional<Work> saved_;
  std::optional<Work> exported_;
  std::optional<std::tuple<Work, samples::Source, size_t>> autosaved_;
  /// The samples' file as it was when `samplesDigest_` was taken.
  std::tuple<std::filesystem::path, std::filesystem::file_time_type, uintmax_t> digestedSamples_;
  std::string samplesDigest_;
};

} // namespace quantlens::session
