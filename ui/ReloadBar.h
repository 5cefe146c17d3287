#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

#include <filesystem>
#include <map>

class QLabel;

namespace quantlens::ui {

class Workbench;
struct Document;

/// Says when the model, its reference or its samples have changed on disk or are gone, and offers
/// to read them again.
class ReloadBar : public QWidget {
public:
  ReloadBar(Workbench &workbench, QAction *reload);

private:
  /// The size and time of each file that exists.
  using Stamp = QList<std::pair<qint64, QDateTime>>;
  /// By the path that the session has for it.
  using Stamps = std::map<std::filesystem::path, Stamp>;

  void showDocument(const Document *previous);
  /// A file that is replaced drops out of the watch, so this is done after each change.
  Stamps watch();
  void look();

  Workbench &workbench_;
  QLabel *label_;
  QWidget *reload_;
  QFileSystemWatcher watcher_;
  /// Waits until the writer has finished.
  QTimer quiet_;
  /// When they were read, and when they were last looked at.
  Stamps read_;
  Stamps seen_;
};

} // namespace quantlens::ui
