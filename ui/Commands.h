#pragma once

#include "core/formats/ImportOptions.h"

#include <QObject>
#include <QTemporaryDir>

#include <filesystem>
#include <functional>
#include <optional>

class QAction;
class QFileDialog;

namespace quantlens::samples {
struct Source;
} // namespace quantlens::samples

namespace quantlens::session {
struct ExportRequest;
} // namespace quantlens::session

namespace quantlens::ui {

class Workbench;
struct Document;

struct BuiltInSample {
  const char *file;
  const char *title;
  const char *summary;
};

inline constexpr std::array<BuiltInSample, 2> builtInSamples = {{
    {"digits_cnn.tflite", "Digit classifier", "A small CNN that quantizes well."},
    {"digits_detector.tflite", "Digit detector", "Its detector-style head suffers at int8."},
}};

/// What of the user's work a request would drop for good.
enum class AtStake : uint8_t { AllWork, WorkOnSamples, Tuning };

/// What the user can ask for, with the dialogs that complete a request before the workbench gets
/// it.
class Commands : public QObject {
public:
  struct Actions {
    QAction *open;
    QAction *openFolder;
    QAction *importOptions;
    QAction *samples;
    QAction *back;
    QAction *step;
    QAction *run;
    QAction *runPass;
    QAction *exportModel;
    QAction *cancel;
  };

  /// Calls its argument unless the user would rather keep what is at stake.
  using Guard = std::function<void(AtStake, const std::function<void()> &)>;

  /// Built-in samples are copied to `samplesFolder`, or to a temporary one if that is empty.
  Commands(Workbench &workbench, QWidget *window, QString samplesFolder, Guard guard);

  const Actions &actions() const { return actions_; }

  /// For each request that may put another model in the place of the open one.
  void replaceModel(const std::function<void()> &request) { keeping(AtStake::AllWork, request); }
  void keeping(AtStake stake, const std::function<void()> &request) { guard_(stake, request); }
  /// Asks first if that would drop work that is not saved.
  void replaceSamples(const samples::Source &samples, const std::function<void()> &then = [] {});
  /// What a chosen file or folder stands for; empty for a session or samples.
  static std::filesystem::path modelIn(const QString &path);
  bool isBuiltIn(const std::filesystem::path &model) const;
  /// With its samples.
  void openBuiltIn(const BuiltInSample &sample);
  /// Takes each file for a model, a session or samples by its extension, and a folder by what it
  /// holds. Two models are compared.
  void openFiles(const QStringList &paths);
  /// Asks for samples first if the way there needs them.
  void goTo(size_t step);
  /// Calls `then` at once if the next step has the samples that it needs, else once they are
  /// chosen.
  void withSamples(const std::function<void()> &then);

  /// Each of these calls back only if the user chooses something.
  void askForSamples(const std::function<void()> &then);
  void askForFile(const QString &title, const QStringList &filters,
                  std::function<void(const QString &)> onChosen);
  void askForModel(const QString &title,
                   const std::function<void(const std::filesystem::path &)> &onChosen);
  /// Each filter names one extension, which is added to a name that has none. The open model, its
  /// reference and its samples are refused.
  void askWhereToSave(const QString &title, const QString &stem, const QStringList &filters,
                      std::function<void(const QString &)> onChosen);
  /// Asks for the path, which `request` lacks, and for consent if the file would lose something.
  void askToExport(const QString &title, const QString &suffix,
                   const session::ExportRequest &request);

private:
  void updateActions();
  void open(const QString &path);
  void unpackAndOpen(const BuiltInSample &sample);
  /// File dialogs start in the folder of a newly opened model.
  void followModel(const Document *previous);
  QFileDialog *fileDialog(const QString &title, const QStringList &filters,
                          std::function<void(const QString &)> onChosen);
  void askForSavedModel();
  void askForImportOptions();
  void openSamplesDialog(const samples::Source &initial, const std::function<void()> &then);
  void askForPass();
  void askForExportPath();
  void exportWithConsent(session::ExportRequest request);

  Workbench &workbench_;
  QWidget *window_;
  Guard guard_;
  Actions actions_{};
  QString folder_;
  /// As last tried on the open model, so that one wrong name does not cost all the typing.
  formats::ImportOptions importOptions_;
  /// The session reads files, so built-in samples are copied here.
  QString samplesFolder_;
  std::optional<QTemporaryDir> temporary_;
};

} // namespace quantlens::ui
