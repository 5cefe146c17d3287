#include "ui/UserState.h"

#include <QDir>
#include <QSettings>
#include <QUuid>

namespace quantlens::ui {

static QString lockFileOf(const QString &autosave) {
  return autosave + ".lock";
}

static bool isAbandoned(const QString &lockFile) {
  QLockFile lock(lockFile);
  // Only the end of its process frees a lock, however old it is.
  lock.setStaleLockTime(0);
  return lock.tryLock();
}

UserState::UserState(QString folder) : folder_(std::move(folder)) {
  if (folder_.isEmpty())
    return;
  settings_ = std::make_unique<QSettings>(folder_ + "/window.ini", QSettings::IniFormat);
  QDir().mkpath(folder_ + "/autosave");
  // Taking the lock of a killed process, and letting go of it, removes its file.
  for (const QFileInfo &file : QDir(folder_ + "/autosave").entryInfoList({"*.lock"}, QDir::Files))
    isAbandoned(file.filePath());
  autosaveFile_ = folder_ + "/autosave/" + QUuid::createUuid().toString(QUuid::Id128) + ".qlens";
  lock_.emplace(lockFileOf(autosaveFile_)).tryLock();
}

UserState::~UserState() {
  if (!autosaveFile_.isEmpty())
    QFile::remove(autosaveFile_);
}

QString UserState::standardFolder() {
  const QString given = qEnvironmentVariable("XDG_STATE_HOME");
  return QDir::cleanPath((given.startsWith('/') ? given : QDir::homePath() + "/.local/state") +
                         "/quantlens");
}

QVariant UserState::value(const QString &key) const {
  return settings_ ? settings_->value(key) : QVariant();
}

void UserState::setValue(const QString &key, const QVariant &value) {
  if (settings_)
    settings_->setValue(key, value);
}

QStringList UserState::recentFiles() const {
  QStringList paths = value("recent").toStringList();
  paths.removeIf([](const QString &path) { return !QFileInfo::exists(path); });
  return paths;
}

void UserState::addRecentFile(const QString &path) {
  constexpr int mostFiles = 10;
  // Not `recentFiles`: a file may only be on a drive that is not mounted today.
  QStringList paths = value("recent").toStringList();
  paths.prepend(QFileInfo(path).absoluteFilePath());
  paths.removeDuplicates();
  setValue("recent", paths.mid(0, mostFiles));
}

void UserState::clearRecentFiles() {
  setValue("recent", QStringList());
}

QString UserState::samplesFolder() const {
  return folder_.isEmpty() ? QString() : folder_ + "/samples";
}

QList<UserState::Orphan> UserState::orphans() const {
  QList<Orphan> found;
  if (folder_.isEmpty())
    return found;
  for (const QFileInfo &file :
       QDir(folder_ + "/autosave").entryInfoList({"*.qlens"}, QDir::Files, QDir::Time)) {
    if (isAbandoned(lockFileOf(file.filePath())))
      found.append({file.filePath(), file.lastModified()});
  }
  return found;
}

} // namespace quantlens::ui
