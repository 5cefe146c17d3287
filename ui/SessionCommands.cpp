#include "ui/SessionCommands.h"

#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/UserState.h"
#include "ui/Workbench.h"
#include "ui/beside/Beside.h"
#include "ui/graph/GraphView.h"

#include <QDir>
#include <QMenu>
#include <QMessageBox>
#include <QPointer>
#include <QPushButton>

namespace quantlens::ui {
namespace {

/// Empty if nothing would be lost.
QString describeLoss(AtStake stake, const Document *document) {
  if (!document || !document->hasUnsavedWork)
    return {};
  if (stake == AtStake::AllWork)
    return "The latest changes are not saved or exported.";
  if (stake == AtStake::Tuning)
    return document->state.tuning ? "The tuning holds the old weights, so it will be dropped." : "";
  if (document->workOnSamples.empty())
    return {};
  return "What rests on the present samples will be dropped: " +
         quotedList(document->workOnSamples) + ".";
}

QMessageBox *makeQuestion(QWidget *window, const QString &title, const QString &text,
                          QMessageBox::StandardButtons answers) {
  auto *question = new QMessageBox(QMessageBox::Warning, title, {}, answers, window);
  question->setAttribute(Qt::WA_DeleteOnClose);
  question->setTextFormat(Qt::PlainText);
  question->setText(text);
  return question;
}

} // namespace

SessionCommands::SessionCommands(Workbench &workbench, Commands &commands, UserState &user,
                                 QWidget *window)
    : workbench_(workbench), commands_(commands), user_(user), window_(window) {
  actions_ = {
      .save = makeAction(window, "save", "Sa&ve session", "Save the steps, the recipe and the view",
                         "Ctrl+S", [this] { save([] {}); }),
      .saveAs =
          makeAction(window, "save-as", "Save session &as…", "Save the session under another name",
                     "Ctrl+Alt+S", [this] { saveAs([] {}); }),
      .reload =
          makeAction(window, "reload", "Re&load the model",
                     "Read the model again, and keep the samples, recipe and steps", "Ctrl+R",
                     [this] { keepingWork(AtStake::Tuning, [this] { workbench_.reload(); }); }),
  };
  for (QAction *action : {actions_.save, actions_.saveAs, actions_.reload}) {
    action->setEnabled(false);
    connect(&workbench, &Workbench::documentChanged, action,
            [action] { action->setEnabled(true); });
  }
}

void SessionCommands::follow(GraphView &graph, const Beside &beside) {
  beside_ = &beside;
  graph_ = &graph;
  // After the graph's own connection, so that its camera is for the new document.
  connect(&workbench_, &Workbench::documentChanged, this, &SessionCommands::showDocument);
  connect(&workbench_, &Workbench::viewRestored, this, [this](const session::View &view) {
    // Queued, so that the panels have taken their sizes by then.
    QMetaObject::invokeMethod(this, [this, view] { restoreCamera(view); }, Qt::QueuedConnection);
  });
}

void SessionCommands::showDocument(const Document *previous) {
  const Document &document = *workbench_.document();
  if (!previous || previous->opening != document.opening ||
      previous->sessionFile != document.sessionFile) {
    if (!document.sessionFile.empty())
      user_.addRecentFile(toQt(document.sessionFile));
    else if (!commands_.isBuiltIn(document.state.model))
      user_.addRecentFile(toQt(document.state.model));
  }
  if (!user_.autosaveFile().isEmpty())
    workbench_.autosave(toPath(user_.autosaveFile()), view());
}

void SessionCommands::addRecentMenu(QMenu &parent) {
  QMenu *menu = parent.addMenu("Open &recent");
  menu->setObjectName("recentMenu");
  menu->setToolTipsVisible(true);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    const QStringList paths = user_.recentFiles();
    for (const QString &path : paths) {
      const QFileInfo file(path);
      QString text = file.fileName() + "  –  " + file.dir().dirName();
      QAction *action = menu->addAction(text.replace("&", "&&"), this,
                                        [this, path] { commands_.openFiles({path}); });
      action->setObjectName("recent-file");
      action->setToolTip(plainToolTip(path));
    }
    menu->addSeparator();
    menu->addAction("&Clear the list", this, [this] { user_.clearRecentFiles(); })
        ->setEnabled(!paths.isEmpty());
  });
}

session::View SessionCommands::view() const {
  session::View view = workbench_.view();
  view.beside = beside_->saved();
  const Camera &camera = graph_->camera();
  const layout::Point middle = camera.toScene(camera.screenCentre());
  // A session reopens on the whole graph, where the places of an isolated part mean nothing.
  if (graph_->scene() && !graph_->showsPart())
    view.camera = {static_cast<size_t>(graph_->graphIndex()), middle.x, middle.y, camera.zoom()};
  return view;
}

void SessionCommands::restoreCamera(const session::View &view) {
  if (!view.camera || view.camera->graph >= workbench_.document()->state.snapshot->graphs.size())
    return;
  graph_->showGraph(static_cast<snapshot::Index>(view.camera->graph));
  graph_->zoomBy(view.camera->zoom / graph_->camera().zoom());
  graph_->centreOn({view.camera->x, view.camera->y});
}

void SessionCommands::save(const std::function<void()> &then) {
  if (const std::filesystem::path &file = workbench_.document()->sessionFile; !file.empty())
    workbench_.saveSession(file, view(), then);
  else
    saveAs(then);
}

void SessionCommands::saveAs(const std::function<void()> &then) {
  const Document &document = *workbench_.document();
  commands_.askWhereToSave(
      "Save the session",
      toQt((document.sessionFile.empty() ? document.state.model : document.sessionFile).stem()),
      {"QuantLens sessions (*.qlens)"},
      [this, then](const QString &path) { workbench_.saveSession(toPath(path), view(), then); });
}

void SessionCommands::awaitWork(const std::function<void()> &then) {
  QMessageBox *question = makeQuestion(
      window_, "Work in progress",
      QString(workbench_.unfinishedWork()) +
          " is still under way.\n\nWhat you asked for follows when it ends, or when you stop it.",
      QMessageBox::Abort | QMessageBox::Cancel);
  QAbstractButton *stop = question->button(QMessageBox::Abort);
  stop->setText("&Stop it");
  question->setDefaultButton(QMessageBox::Cancel);
  connect(stop, &QAbstractButton::clicked, &workbench_, &Workbench::cancel);

  auto *waiting = new QObject(this);
  const auto giveUp = [this, waiting, question = QPointer(question)] {
    workbench_.disconnect(waiting);
    waiting->deleteLater();
    if (question) {
      question->disconnect(waiting);
      question->reject();
    }
  };
  connect(question, &QDialog::finished, waiting, [giveUp](int answer) {
    if (answer != QMessageBox::Abort)
      giveUp();
  });
  // A save that has failed must be seen, and leaves the work where it is.
  connect(&workbench_, &Workbench::failed, waiting, giveUp);
  connect(&workbench_, &Workbench::busyChanged, waiting, [this, giveUp, then] {
    // After the answers of the work that has ended.
    QMetaObject::invokeMethod(this, then, Qt::QueuedConnection);
    giveUp();
  });
  question->open();
}

void SessionCommands::keepingWork(AtStake stake, const std::function<void()> &then) {
  if (workbench_.unfinishedWork()) {
    awaitWork([this, stake, then] { keepingWork(stake, then); });
    return;
  }
  const Document *document = workbench_.document().get();
  const QString loss = describeLoss(stake, document);
  if (loss.isEmpty()) {
    then();
    return;
  }
  QMessageBox *question =
      makeQuestion(window_, "Unsaved work",
                   "Save your work on " + toQt(document->state.model.filename()) + "?\n\n" + loss,
                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  question->button(QMessageBox::Discard)->setText("&Discard");
  question->setDefaultButton(QMessageBox::Save);
  connect(
      question, &QDialog::finished, this,
      [this, then](int answer) {
        if (answer == QMessageBox::Save)
          save(then);
        else if (answer == QMessageBox::Discard)
          then();
      },
      Qt::QueuedConnection);
  question->open();
}

} // namespace quantlens::ui
