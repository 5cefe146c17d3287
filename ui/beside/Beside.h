#pragma once

#include "core/snapshot/Differences.h"
#include "ui/Workbench.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace quantlens::ui {

/// What stands to the left of the current graph, and how the two differ.
///
/// It has a workbench of its own, whose worker opens, lays out and matches. The session is only
/// asked for its steps, and never moved.
class Beside : public QObject {
  Q_OBJECT
public:
  /// What a side is called, and what part it plays.
  struct Title {
    QString name;
    QString role;
    QString note;
  };

  explicit Beside(Workbench &workbench);
  ~Beside() override;

  /// For the graph and the selection of the left side.
  Workbench &left() { return left_; }
  Workbench &right() { return right_; }

  /// Follows as the user steps.
  void showPreviousStep();
  /// It stays as it is now, even once an edit has replaced it.
  void pin(size_t step);
  /// It is read again whenever it changes. If it cannot be read, what was there stays.
  void showFile(const std::filesystem::path &model);
  /// Returns false if the session knows no float model.
  bool showReference();
  void close();

  bool isOpen() const { return choice_ || !loading_.empty(); }
  bool isBusy() const { return isMatching_ || !loading_.empty(); }
  /// For a session file.
  std::optional<session::View::Beside> saved() const;
  Title leftTitle() const;
  Title rightTitle() const;

  /// Null unless they are of the two graphs that are shown.
  std::shared_ptr<const snapshot::Differences> differences() const;
  /// Those that are marked, listed and visited.
  snapshot::Aspects shownAspects() const { return shownAspects_; }
  void setShown(snapshot::Aspect aspect, bool isShown);
  void select(const snapshot::Difference &difference);
  /// The position of the one that is selected on either side.
  std::optional<size_t> selectedDifference() const;
  /// Selects the next one, or the one before, and starts again at the other end.
  void advance(bool forwards);

Q_SIGNALS:
  /// Any of the above may have. The first comes before the left side has a document.
  void changed();

private:
  void choose(session::View::Beside choice);
  void followDocument(const Document *previous);
  void requestSides();
  void requestMatching(const std::shared_ptr<const snapshot::Side> &left,
                       const std::shared_ptr<const snapshot::Side> &right, bool shareIds);
  std::shared_ptr<const Picture> knownPictureOf(const snapshot::Side &side) const;
  void exhibit(const snapshot::Side &side, std::shared_ptr<const Picture> picture);
  void replaceDifferences(std::shared_ptr<const snapshot::Differences> differences);

  Workbench &right_;
  std::optional<session::View::Beside> choice_;
  /// The file that is being read; it becomes the choice once it has been.
  std::filesystem::path loading_;
  /// The file or the pinned step.
  std::shared_ptr<const snapshot::Side> fixed_;
  QString pinnedTitle_;
  /// The left side is a step of the session's history.
  bool sharesIds_ = false;
  bool isMatching_ = false;
  std::shared_ptr<const snapshot::Differences> differences_;
  snapshot::Aspects shownAspects_ = snapshot::Aspects().set();
  /// The last that the right side showed; after a step, the left needs it.
  std::shared_ptr<const Picture> lastPicture_;
  int choiceCount_ = 0;
  QFileSystemWatcher watcher_;
  QTimer quiet_;
  std::stop_source loadingStop_;
  std::stop_source sidesStop_;
  std::stop_source matchingStop_;
  /// Last, so that its worker has ended before the rest goes.
  Workbench left_;
};

} // namespace quantlens::ui
