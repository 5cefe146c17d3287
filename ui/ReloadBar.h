#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

class QLabel;

namespace quantlens::ui {

class Workbench;
struct Document;

/// Offers to reload the model once its file has changed on disk.
class ReloadBar : public QWidget {
public:
  ReloadBar(Workbench &workbench, QAction *reload);

private:
  /// The size and time of each of the model's files that exists.
  using Stamp = QList<std::pair<qint64, QDateTime>>;

  void showDocument(const Document *previous);
  /// A file that is replaced drops out of the watch, so this is done after each change.
  Stamp watch();
  void look();

  Workbench &workbench_;
  QLabel *label_;
  QFileSystemWatcher watcher_;
  /// Waits until the writer has finished.
  QTimer quiet_;
  Stamp known_;
};

} // namespace quantlens::ui
