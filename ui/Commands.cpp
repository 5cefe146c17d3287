#include "ui/Commands.h"

#include "ui/PassDialog.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace quantlens::ui {

Commands::Commands(Workbench &workbench, QWidget *window)
    : workbench_(workbench), window_(window), folder_(QDir::currentPath()) {
  actions_ = {
      .open = addAction("open", "&Open…", "Open a .tflite or .mlir model", "Ctrl+O",
                        [this] { askForModel(); }),
      .samples = addAction("samples", "Sa&mples…", "Choose the inputs to calibrate with",
                           "Ctrl+Shift+O", [this] { askForSamples([] {}); }),
      .back = addAction("back", "&Back", "Go back one step", "F9", [this] { workbench_.back(); }),
      .step = addAction("step", "&Step", "Take the next step", "F10",
                        [this] { withSamples([this] { workbench_.step(); }); }),
      .run = addAction("run", "&Run", "Take all steps that are left", "F5",
                       [this] { withSamples([this] { workbench_.run(); }); }),
      .runPass = addAction("pass", "Run &pass…", "Run any one pass after the current step",
                           "Ctrl+P", [this] { askForPass(); }),
      .exportModel = addAction("export", "&Export…", "Save the current step as .tflite or .mlir",
                               "Ctrl+Shift+S", [this] { askForExportPath(); }),
      .cancel = addAction("close", "&Cancel", "Stop the work in progress", "Esc",
                          [this] { workbench_.cancel(); }),
  };
  connect(&workbench, &Workbench::documentChanged, this, &Commands::updateActions);
  connect(&workbench, &Workbench::documentChanged, this, &Commands::followModel);
  connect(&workbench, &Workbench::busyChanged, this, &Commands::updateActions);
  updateActions();
}

QAction *Commands::addAction(const char *name, const QString &text, const QString &hint,
                             const QString &shortcut, std::function<void()> perform) {
  auto *action = new QAction(icon(name), text, window_);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(shortcut));
  action->setToolTip(hint + " (" + shortcut + ")");
  connect(action, &QAction::triggered, this, std::move(perform));
  return action;
}

void Commands::updateActions() {
  const Document *document = workbench_.document().get();
  for (QAction *action : {actions_.samples, actions_.runPass, actions_.exportModel})
    action->setEnabled(document != nullptr);
  // While requests wait, the step that is shown says nothing of where they will end.
  const bool isBusy = workbench_.isBusy();
  actions_.back->setEnabled(document && (isBusy || document->state.current > 0));
  for (QAction *action : {actions_.step, actions_.run})
    action->setEnabled(document &&
                       (isBusy || document->state.current + 1 < document->state.steps.size()));
  actions_.cancel->setEnabled(isBusy);
}

void Commands::followModel(const Document *previous) {
  const Document &document = *workbench_.document();
  const QString folder = QFileInfo(toQt(document.state.model)).absolutePath();
  const bool isBuiltIn = unpacked_ && folder == unpacked_->path();
  if (!isBuiltIn && (!previous || previous->opening != document.opening))
    folder_ = folder;
}

void Commands::openBuiltIn(const BuiltInSample &sample) {
  if (!unpacked_)
    unpacked_.emplace();
  const auto unpack = [&](const QString &name) {
    QFile::copy(":/samples/" + name, unpacked_->filePath(name));
    return toPath(unpacked_->filePath(name));
  };
  if (unpacked_->isValid())
    workbench_.open(unpack(sample.file), unpack("digits.npz"));
  else
    Q_EMIT workbench_.failed("cannot unpack the sample: " + unpacked_->errorString());
}

void Commands::openFiles(const QStringList &paths) {
  QString model;
  QString samples;
  for (const QString &path : paths) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    (suffix == "npy" || suffix == "npz" ? samples : model) = path;
  }
  if (!model.isEmpty())
    workbench_.open(toPath(model), toPath(samples));
  else if (!samples.isEmpty())
    workbench_.setSamples(toPath(samples));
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

void Commands::askForModel() {
  fileDialog("Open a model", {"Models (*.tflite *.mlir)", "All files (*)"},
             [this](const QString &path) { workbench_.open(toPath(path)); })
      ->open();
}

void Commands::askForSamples(const std::function<void()> &then) {
  fileDialog("Choose samples to calibrate with", {"Samples (*.npz *.npy)", "All files (*)"},
             [this, then](const QString &path) {
               workbench_.setSamples(toPath(path));
               then();
             })
      ->open();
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
  QFileDialog *dialog =
      fileDialog("Export the step “" + title + "”", {"TensorFlow Lite (*.tflite)", "MLIR (*.mlir)"},
                 [this](const QString &path) { exportWithConsent(path); });
  dialog->setFileMode(QFileDialog::AnyFile);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("tflite");
  dialog->selectFile(toQt(state.model.stem()) + "_" + title + ".tflite");
  connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString &filter) {
    dialog->setDefaultSuffix(filter.contains(".mlir") ? "mlir" : "tflite");
  });
  dialog->open();
}

void Commands::exportWithConsent(const QString &path) {
  const std::vector<std::string> &losses = workbench_.document()->state.exportLosses;
  if (losses.empty() || !path.endsWith(".tflite", Qt::CaseInsensitive)) {
    workbench_.exportModel(toPath(path), /*acceptLosses=*/false);
    return;
  }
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
          this, [this, path] { workbench_.exportModel(toPath(path), /*acceptLosses=*/true); });
  question->open();
}

} // namespace quantlens::ui
