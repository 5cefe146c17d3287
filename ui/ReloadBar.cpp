#include "ui/ReloadBar.h"

#include "core/session/ModelFiles.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>

namespace quantlens::ui {

ReloadBar::ReloadBar(Workbench &workbench, QAction *reload)
    : workbench_(workbench), label_(plainLabel()) {
  setObjectName("reloadBar");
  setAttribute(Qt::WA_StyledBackground);
  label_->setWordWrap(true);
  // A long name must not widen the window.
  label_->setMinimumWidth(1);
  QPushButton *ignore = pushButton("ignoreChange", "Ignore");
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 6, 6, 6);
  layout->addWidget(label_, 1);
  layout->addWidget(buttonFor(reload, "Reload", "reloadModel"));
  layout->addWidget(ignore);
  hide();

  quiet_.setSingleShot(true);
  quiet_.setInterval(300);
  connect(ignore, &QPushButton::clicked, this, &QWidget::hide);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &quiet_, qOverload<>(&QTimer::start));
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    // A training run's logs beside the model must not put the offer off for ever.
    if (!quiet_.isActive())
      quiet_.start();
  });
  connect(&quiet_, &QTimer::timeout, this, &ReloadBar::look);
  connect(&workbench, &Workbench::documentChanged, this, &ReloadBar::showDocument);
}

void ReloadBar::showDocument(const Document *previous) {
  const Document &document = *workbench_.document();
  if (previous && previous->opening == document.opening)
    return;
  hide();
  label_->setText(toQt(document.state.model.filename()) +
                  " has changed on disk. Reloading keeps the samples and the recipe.");
  known_ = watch();
}

ReloadBar::Stamp ReloadBar::watch() {
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  const std::filesystem::path &model = workbench_.document()->state.model;
  QStringList paths = {QFileInfo(toQt(model)).absolutePath(), toQt(model)};
  Stamp stamp;
  for (const std::filesystem::path &path : session::filesOfModel(model))
    if (const QFileInfo file(toQt(path)); file.exists()) {
      stamp.append({file.size(), file.lastModified()});
      paths.append(file.filePath());
    }
  paths.removeDuplicates();
  watcher_.addPaths(paths);
  return stamp;
}

void ReloadBar::look() {
  if (const Stamp now = watch(); !now.isEmpty() && std::exchange(known_, now) != now)
    show();
}

} // namespace quantlens::ui
