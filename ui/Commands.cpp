#include "ui/Commands.h"

#include "core/formats/samples/ArraySource.h"
#include "core/session/ExportRequest.h"
#include "core/session/SessionFile.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/FileKind.h"
#include "ui/ImportDialog.h"
#include "ui/PassDialog.h"
#include "ui/SamplesDialog.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>

namespace quantlens::ui {
namespace {

const QString modelPatterns = "*.tflite *.lite *.tfl *.bin *.mlir *.pb *.pbtxt";

/// A file dialog cannot offer files and folders at once, so saved_model.pb stands for its folder.
std::filesystem::path modelAt(const QString &path) {
  const std::filesystem::path file = toPath(path);
  return file.filename().string().starts_with("saved_model.pb") ? file.parent_path() : file;
}

bool holdsSamples(const QFileInfo &file) {
  if (file.isDir())
    return !QFileInfo::exists(file.filePath() + "/saved_model.pb") &&
           !QFileInfo::exists(file.filePath() + "/saved_model.pbtxt");
  const std::filesystem::path path = toPath(file.filePath());
  const std::optional<samples::Encoding> encoding = samples::encodingByExtension(path);
  // Models are named .bin too.
  if (encoding == samples::Encoding::Raw)
    return !isTfliteFile(path) && !isForeignFile(path);
  return encoding.has_value();
}

} // namespace

Commands::Commands(Workbench &workbench, QWidget *window, QString samplesFolder, Guard guard)
    : workbench_(workbench), window_(window), guard_(std::move(guard)),
      folder_(QDir::currentPath()), samplesFolder_(std::move(samplesFolder)) {
  actions_ = {
      .open = makeAction(
          window, "open", "&Open…", "Open a model or a session", "Ctrl+O",
          [this] {
            askForFile("Open a model or a session",
                       {"Models and sessions (" + modelPatterns + " *.qlens)", "All files (*)"},
                       [this](const QString &path) { replaceModel([this, path] { open(path); }); });
          }),
      .openFolder =
          makeAction(window, "open-folder", "Open a Saved&Model…", "Open a SavedModel folder",
                     "Ctrl+Alt+O", [this] { askForSavedModel(); }),
      .importOptions = makeAction(window, "import-options", "&Inputs and outputs…",
                                  "Choose which part of the TensorFlow graph is the model",
                                  "Ctrl+I", [this] { askForImportOptions(); }),
      .samples = makeAction(window, "samples", "&Samples…", "Choose the inputs to calibrate with",
                            "Ctrl+Shift+O", [this] { askForSamples([] {}); }),
      .back = makeAction(window, "back", "&Back", "Go back one step", "F9",
                         [this] { workbench_.back(); }),
      .step = makeAction(window, "step", "&Step", "Take the next step", "F10",
                         [this] { withSamples([this] { workbench_.step(); }); }),
      .run = makeAction(window, "run", "&Run", "Take all steps that are left", "F5",
                        [this] { withSamples([this] { workbench_.run(); }); }),
      .runPass = makeAction(window, "pass", "Run &pass…", "Run any one pass after the current step",
                            "Ctrl+P", [this] { askForPass(); }),
      .exportModel =
          makeAction(window, "export", "&Export…", "Save the current step as .tflite or .mlir",
                     "Ctrl+Shift+S", [this] { askForExportPath(); }),
      .cancel = makeAction(window, "close", "&Cancel", "Stop the work in progress", "Esc",
                           [this] { workbench_.cancel(); }),
  };
  connect(&workbench, &Workbench::documentChanged, this, &Commands::updateActions);
  connect(&workbench, &Workbench::documentChanged, this, &Commands::followModel);
  connect(&workbench, &Workbench::busyChanged, this, &Commands::updateActions);
  updateActions();
}

void Commands::updateActions() {
  const Document *document = workbench_.document().get();
  for (QAction *action : {actions_.samples, actions_.runPass, actions_.exportModel})
    action->setEnabled(document != nullptr);
  actions_.importOptions->setEnabled(document && document->state.isTensorFlow);
  // While requests wait, the step that is shown says nothing of where they will end.
  const bool isBusy = workbench_.isBusy();
  actions_.back->setEnabled(document && (isBusy || document->state.current > 0));
  for (QAction *action : {actions_.step, actions_.run})
    action->setEnabled(document && (isBusy || document->state.inside ||
                                    document->state.current + 1 < document->state.steps.size()));
  actions_.cancel->setEnabled(isBusy);
}

void Commands::followModel(const Document *previous) {
  const Document &document = *workbench_.document();
  if (previous && previous->opening == document.opening)
    return;
  importOptions_ = document.state.importOptions;
  const bool hasFile = !document.sessionFile.empty();
  if (hasFile || !isBuiltIn(document.state.model))
    folder_ = QFileInfo(toQt(hasFile ? document.sessionFile : document.state.model)).absolutePath();
}

void Commands::replaceSamples(const samples::Source &samples, const std::function<void()> &then) {
  keeping(AtStake::WorkOnSamples, [=, this] {
    workbench_.setSamples(samples);
    then();
  });
}

bool Commands::isBuiltIn(const std::filesystem::path &model) const {
  return QFileInfo(toQt(model)).absolutePath() == samplesFolder_;
}

std::filesystem::path Commands::modelIn(const QString &path) {
  const bool isModel = !holdsSamples(QFileInfo(path)) && !session::isSessionFile(toPath(path));
  return isModel ? modelAt(path) : std::filesystem::path();
}

void Commands::open(const QString &path) {
  if (session::isSessionFile(toPath(path)))
    workbench_.openSession(toPath(path));
  else
    workbench_.open(modelAt(path));
}

void Commands::openBuiltIn(const BuiltInSample &sample) {
  replaceModel([this, &sample] { unpackAndOpen(sample); });
}

void Commands::unpackAndOpen(const BuiltInSample &sample) {
  if (samplesFolder_.isEmpty() || !QDir().mkpath(samplesFolder_))
    samplesFolder_ = temporary_.emplace().path();
  if (samplesFolder_.isEmpty()) {
    Q_EMIT workbench_.failed("cannot unpack the sample: " + temporary_->errorString());
    return;
  }
  const auto unpack = [&](const QString &name) {
    const QString path = QDir(samplesFolder_).filePath(name);
    QFile::copy(":/samples/" + name, path);
    return toPath(path);
  };
  workbench_.open(unpack(sample.file), {unpack("digits.npz")});
}

void Commands::openFiles(const QStringList &paths) {
  QStringList models;
  QString samples;
  for (const QString &path : paths)
    if (holdsSamples(QFileInfo(path)))
      samples = path;
    else
      models.append(path);
  const auto openAll = [=, this] {
    if (!models.isEmpty())
      open(models.front());
    if (models.size() > 1)
      workbench_.compareWith(modelAt(models.back()));
    // A folder or an image leaves things to choose and to look over.
    if (QFileInfo(samples).isDir() ||
        samples::encodingByExtension(toPath(samples)) == samples::Encoding::Image)
      openSamplesDialog({toPath(samples)}, [] {});
    else if (!samples.isEmpty() && models.isEmpty())
      replaceSamples({toPath(samples)});
    else if (!samples.isEmpty())
      workbench_.setSamples({toPath(samples)});
  };
  if (models.isEmpty())
    openAll();
  else
    replaceModel(openAll);
}

void Commands::goTo(size_t step) {
  if (workbench_.document()->state.steps[step].hasRun)
    workbench_.goTo(step);
  else
    withSamples([this, step] { workbench_.goTo(step); });
}

QFileDialog *Commands::fileDialog(const QString &title, const QStringList &filters,
                                  std::function<void(const QString &)> onChosen) {
  auto *dialog = new QFileDialog(window_, title, folder_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this,
          [this, onChosen = std::move(onChosen)](const QString &path) {
            folder_ = QFileInfo(path).path();
            onChosen(path);
          });
  return dialog;
}

void Commands::askForFile(const QString &title, const QStringList &filters,
                          std::function<void(const QString &)> onChosen) {
  fileDialog(title, filters, std::move(onChosen))->open();
}

void Commands::askForModel(const QString &title,
                           const std::function<void(const std::filesystem::path &)> &onChosen) {
  askForFile(title, {"Models (" + modelPatterns + ")", "All files (*)"},
             [onChosen](const QString &path) { onChosen(modelAt(path)); });
}

void Commands::askWhereToSave(const QString &title, const QString &stem, const QStringList &filters,
                              std::function<void(const QString &)> onChosen) {
  const auto suffixOf = [](const QString &filter) { return filter.section('.', -1).chopped(1); };
  const auto unlessInUse = [this, onChosen = std::move(onChosen)](const QString &path) {
    try {
      if (workbench_.document())
        session::refuseToOverwrite(workbench_.document()->state, toPath(path));
    } catch (const Error &error) {
      Q_EMIT workbench_.failed(error.what());
      return;
    }
    onChosen(path);
  };
  QFileDialog *dialog = fileDialog(title, filters, unlessInUse);
  dialog->setFileMode(QFileDialog::AnyFile);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(suffixOf(filters.front()));
  dialog->selectFile(stem + "." + dialog->defaultSuffix());
  connect(dialog, &QFileDialog::filterSelected, dialog,
          [=](const QString &filter) { dialog->setDefaultSuffix(suffixOf(filter)); });
  dialog->open();
}

void Commands::askForSavedModel() {
  QFileDialog *dialog = fileDialog("Open a SavedModel folder", {}, [this](const QString &path) {
    replaceModel([this, path] { open(path); });
  });
  dialog->setFileMode(QFileDialog::Directory);
  dialog->open();
}

void Commands::askForImportOptions() {
  const session::State &state = workbench_.document()->state;
  auto *dialog = new ImportDialog(*state.snapshot, importOptions_, window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this,
          [this, dialog, model = state.model, samples = state.samples] {
            importOptions_ = dialog->options();
            replaceModel([=, this] { workbench_.open(model, samples, importOptions_); });
          });
  dialog->open();
}

void Commands::askForSamples(const std::function<void()> &then) {
  openSamplesDialog(workbench_.document()->state.samples, then);
}

void Commands::openSamplesDialog(const samples::Source &initial,
                                 const std::function<void()> &then) {
  workbench_.requestSampleInputs([=, this](std::vector<samples::SignatureInputs> inputs) {
    auto *dialog = new SamplesDialog(std::move(inputs), initial, folder_, window_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this,
            [=, this] { replaceSamples(dialog->source(), then); });
    dialog->open();
  });
}

void Commands::withSamples(const std::function<void()> &then) {
  // A request that still waits may be the one that brings them.
  if (workbench_.document()->state.needsSamples && !workbench_.isBusy())
    askForSamples(then);
  else
    then();
}

void Commands::askForPass() {
  auto *dialog = new PassDialog(session::passCatalog(), window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this,
          [this, dialog] { workbench_.runPasses(dialog->pipeline()); });
  dialog->open();
}

void Commands::askForExportPath() {
  const session::State &state = workbench_.document()->state;
  const QString title = toQt(state.steps[state.current].title);
  askToExport("Export the step “" + title + "”", title, {});
}

void Commands::askToExport(const QString &title, const QString &suffix,
                           const session::ExportRequest &request) {
  askWhereToSave(title,
                 toQt(workbench_.document()->state.model.stem()) + "_" +
                     QString(suffix).replace(QRegularExpression("[^\\w-]+"), "_"),
                 {"TensorFlow Lite (*.tflite)", "MLIR (*.mlir)"},
                 [this, request](const QString &path) {
                   session::ExportRequest complete = request;
                   complete.path = toPath(path);
                   exportWithConsent(std::move(complete));
                 });
}

void Commands::exportWithConsent(session::ExportRequest request) {
  const std::vector<std::string> &losses = workbench_.document()->state.exportLosses;
  if (losses.empty() || lowerCaseExtension(request.path) != ".tflite") {
    workbench_.exportModel(request);
    return;
  }
  request.acceptLosses = true;
  constexpr size_t mostListed = 12;
  QString text = "The exported file would lose:\n";
  for (size_t at = 0; at < std::min(losses.size(), mostListed); ++at)
    text += "\n•  " + toQt(losses[at]);
  if (losses.size() > mostListed)
    text += QString("\n•  and %1 more").arg(losses.size() - mostListed);
  auto *question =
      new QMessageBox(QMessageBox::Warning, "Export", {}, QMessageBox::Cancel, window_);
  question->setAttribute(Qt::WA_DeleteOnClose);
  question->setTextFormat(Qt::PlainText);
  question->setText(text);
  question->setDefaultButton(QMessageBox::Cancel);
  connect(question->addButton("Export anyway", QMessageBox::AcceptRole), &QPushButton::clicked,
          this, [this, request] { workbench_.exportModel(request); });
  question->open();
}

} // namespace quantlens::ui
