#include "ui/graph/FoldCommands.h"

#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <llvm/ADT/SetVector.h>

#include <QAction>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Scene;

FoldCommands::FoldCommands(Workbench &workbench, GraphView &view, QWidget *pane)
    : QObject(pane), workbench_(workbench), view_(view) {
  actions_ = {
      .fold = makeAction(pane, "fold", "F&old the group",
                         "Show the group around the selection as one card", "Ctrl+Left",
                         [this] { view_.setFolded({groupAroundSelection()}, true); }),
      .unfold = makeAction(pane, "unfold", "Unfold the grou&p", "Show the selected group's ops",
                           "Ctrl+Right", [this] { view_.setFolded(selectedFolds(), false); }),
      .foldLevel = makeAction(pane, "fold-level", "Fold one &level",
                              "Fold the innermost groups that are open", "Ctrl+,",
                              [this] { changeLevel(true); }),
      .unfoldLevel = makeAction(pane, "unfold-level", "Unfold one l&evel",
                                "Unfold the outermost groups that are folded", "Ctrl+.",
                                [this] { changeLevel(false); }),
      .foldAll =
          makeAction(pane, "fold-all", "Fold &all", "Show each group as one card",
                     "Ctrl+Shift+Left", [this] { workbench_.setFolding({.openLevels = 0}); }),
      .unfoldAll = makeAction(pane, "unfold-all", "&Unfold all", "Show the ops of every group",
                              "Ctrl+Shift+Right", [this] { workbench_.setFolding({}); }),
      .showGroups = makeAction(pane, "show-groups", "Show &groups",
                               "Put a frame around the ops that share a name scope", "",
                               [this] {
                                 Folding folding = workbench_.folding();
                                 folding.showsGroups = !folding.showsGroups;
                                 workbench_.setFolding(folding);
                               }),
  };
  actions_.showGroups->setCheckable(true);
  connect(&view, &GraphView::sceneChanged, this, &FoldCommands::refresh);
  connect(&workbench, &Workbench::selectionChanged, this, &FoldCommands::refresh);
  connect(&workbench, &Workbench::foldingChanged, this, &FoldCommands::refresh);
  refresh();
}

Index FoldCommands::groupAroundSelection() const {
  std::optional<layout::Rect> all;
  for (const Index node : view_.inShownGraph(workbench_.selectedNodes())) {
    const layout::Rect &card = view_.scene()->cardOf(node).rect;
    all = all.value_or(card).united(card);
  }
  const Scene::Frame *frame = all ? view_.scene()->frameAround(*all) : nullptr;
  return frame ? frame->group : none;
}

std::vector<Index> FoldCommands::selectedFolds() const {
  llvm::SetVector<Index, std::vector<Index>> groups;
  for (const Index node : view_.inShownGraph(workbench_.selectedNodes()))
    if (const drawing::Fold *fold = view_.scene()->foldOf(view_.scene()->cardOf(node)))
      groups.insert(fold->group);
  return groups.takeVector();
}

void FoldCommands::changeLevel(bool folds) {
  // The scene may lag behind the folding, when a key is pressed twice in a row.
  const Folding &before = workbench_.folding();
  const std::vector<drawing::Group> &groups = view_.scene()->groups->all;
  std::vector<bool> isOpen;
  std::optional<size_t> level;
  for (const drawing::Group &group : groups) {
    const bool isInSight = group.parent == none || isOpen[group.parent];
    isOpen.push_back(isInSight && !isFolded(before, group));
    if (isInSight && isOpen.back() == folds && (!level || (group.level > *level) == folds))
      level = group.level;
  }
  if (!level)
    return;
  Folding after{.openLevels = folds ? *level : *level + 1};
  for (const drawing::Group &group : groups)
    setFolded(after, group,
              folds ? group.level >= *level || isFolded(before, group)
                    : group.level > *level && isFolded(before, group));
  workbench_.setFolding(after);
}

void FoldCommands::refresh() {
  const Scene *scene = view_.scene();
  actions_.fold->setEnabled(groupAroundSelection() != none);
  actions_.unfold->setEnabled(!selectedFolds().empty());
  for (QAction *action : {actions_.foldLevel, actions_.foldAll})
    action->setEnabled(scene && !scene->frames.empty());
  for (QAction *action : {actions_.unfoldLevel, actions_.unfoldAll})
    action->setEnabled(scene && !scene->folds.empty());
  actions_.showGroups->setEnabled(scene != nullptr);
  actions_.showGroups->setChecked(workbench_.folding().showsGroups);
}

} // namespace quantlens::ui
