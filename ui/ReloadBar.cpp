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
namespace fs = std::filesystem;

static std::vector<fs::path> pathsReadBy(const session::State &state) {
  std::vector<fs::path> paths = session::pathsOf(state.samples);
  if (!state.reference.empty())
    paths.insert(paths.begin(), state.reference);
  paths.insert(paths.begin(), state.model);
  return paths;
}

ReloadBar::ReloadBar(Workbench &workbench, QAction *reload)
    : workbench_(workbench), label_(plainLabel()),
      reload_(buttonFor(reload, "Reload", "reloadModel")) {
  setObjectName("reloadBar");
  setAttribute(Qt::WA_StyledBackground);
  label_->setObjectName("changeOnDisk");
  label_->setWordWrap(true);
  // A long name must not widen the window.
  label_->setMinimumWidth(1);
  QPushButton *ignore = pushButton("ignoreChange", "Ignore");
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 6, 6, 6);
  layout->addWidget(label_, 1);
  layout->addWidget(reload_);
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
  const bool isSameModel = previous && previous->opening == document.opening;
  if (isSameModel && pathsReadBy(previous->state) == pathsReadBy(document.state))
    return;
  Stamps now = watch();
  for (auto &[path, stamp] : now)
    if (isSameModel && read_.contains(path))
      stamp = read_[path];
  read_ = seen_ = now;
  hide();
  look();
}

ReloadBar::Stamps ReloadBar::watch() {
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  const session::State &state = workbench_.document()->state;
  QStringList paths;
  Stamps stamps;
  for (const fs::path &read : pathsReadBy(state)) {
    const QFileInfo whole(toQt(read));
    Stamp &stamp = stamps[read];
    paths.append(whole.absolutePath());
    // Any file may come and go in a folder of samples.
    if (whole.isDir() && read != state.model && read != state.reference) {
      stamp = {{0, {}}};
      continue;
    }
    paths.append(whole.filePath());
    for (const fs::path &path : session::filesOfModel(read))
      if (const QFileInfo file(toQt(path)); file.exists()) {
        stamp.append({file.size(), file.lastModified()});
        paths.append(file.filePath());
      }
  }
  paths.removeDuplicates();
  paths.removeIf([](const QString &path) { return !QFileInfo::exists(path); });
  if (!paths.isEmpty())
    watcher_.addPaths(paths);
  return stamps;
}

void ReloadBar::look() {
  const Stamps before = std::exchange(seen_, watch());
  if (seen_ == before)
    return;
  const session::State &state = workbench_.document()->state;
  const std::vector<fs::path> paths = pathsReadBy(state);
  const auto gone = std::ranges::find_if(paths, [&](auto &path) { return seen_[path].isEmpty(); });
  const auto changed =
      std::ranges::find_if(paths, [&](auto &path) { return seen_[path] != read_[path]; });
  if (gone != paths.end())
    label_->setText(toQt(gone->filename()) + " is gone from the disk. " +
                    (*gone == state.model
                         ? "A session cannot reopen without it, so export what you want to keep."
                         : "The steps that have run stay as they are."));
  else if (changed != paths.end())
    label_->setText(toQt(changed->filename()) + " has changed on disk. Reloading " +
                    (*changed == state.model ? "keeps the samples and the recipe."
                                             : "runs the steps again with it."));
  reload_->setVisible(gone == paths.end());
  setVisible(changed != paths.end());
}

} // namespace quantlens::ui
