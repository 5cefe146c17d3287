#pragma once

#include <QDateTime>
#include <QLockFile>
#include <QVariant>

#include <memory>
#include <optional>

class QSettings;

namespace quantlens::ui {

/// What lasts from one run to the next. Without a folder, it reads and writes nothing.
class UserState {
public:
  /// The autosave of a window that did not close.
  struct Orphan {
    QString file;
    QDateTime time;
  };

  explicit UserState(QString folder);
  /// Removes this window's autosave.
  ~UserState();

  /// $XDG_STATE_HOME/quantlens.
  static QString standardFolder();

  QVariant value(const QString &key) const;
  void setValue(const QString &key, const QVariant &value);

  /// The newest first.
  QStringList recentFiles() const;
  void addRecentFile(const QString &path);
  void clearRecentFiles();

  /// Where built-in samples stay, so that sessions on them reopen.
  QString samplesFolder() const;
  const QString &autosaveFile() const { return autosaveFile_; }
  /// The newest first.
  QList<Orphan> orphans() const;

private:
  QString folder_;
  std::unique_ptr<QSettings> settings_;
  QString autosaveFile_;
  /// Tells other windows that the autosave is no orphan.
  std::optional<QLockFile> lock_;
};

} // namespace quantlens::ui
