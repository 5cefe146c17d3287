#pragma once

#include "core/snapshot/Snapshot.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace quantlens::ui {

class Workbench;

/// Selects, one after the other, the nodes that the typed words fit.
class SearchBox : public QWidget {
public:
  explicit SearchBox(Workbench &workbench);

  /// Types `text`, which selects its first match.
  void search(const QString &text);
  /// Find, and its next and previous match.
  QList<QAction *> commands() const { return {find_, next_, previous_}; }
  /// It takes what the toolbar has left, so a long count must not push it out of sight.
  QSize sizeHint() const override { return minimumSizeHint(); }

protected:
  /// Takes the focus, with the text selected.
  void activate();

private:
  void findMatches();
  void advance(int by);
  void showCount();

  Workbench &workbench_;
  QLineEdit *edit_;
  QLabel *count_;
  QAction *find_;
  QAction *next_;
  QAction *previous_;
  std::vector<snapshot::NodeId> matches_;
};

} // namespace quantlens::ui
