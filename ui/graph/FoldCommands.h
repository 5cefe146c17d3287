#pragma once

#include "core/snapshot/Folding.h"
#include "core/snapshot/Snapshot.h"

#include <QList>
#include <QObject>

class QAction;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// Folds and unfolds the groups of the graph.
class FoldCommands : public QObject {
public:
  struct Actions {
    QAction *fold;
    QAction *unfold;
    QAction *foldLevel;
    QAction *unfoldLevel;
    QAction *foldAll;
    QAction *unfoldAll;
    QAction *showGroups;
  };

  FoldCommands(Workbench &workbench, GraphView &view, QWidget *pane);

  const Actions &actions() const { return actions_; }

private:
  /// The innermost open group that holds all of the selection; none if there is none.
  snapshot::Index groupAroundSelection() const;
  std::vector<snapshot::Index> selectedFolds() const;
  /// Folds the innermost level that is open, or unfolds the outermost that is folded.
  void changeLevel(bool folds);
  void refresh();

  Workbench &workbench_;
  GraphView &view_;
  Actions actions_{};
};

} // namespace quantlens::ui
