#pragma once

#include "core/recipe/Recipe.h"
#include "core/snapshot/Snapshot.h"

#include <QObject>

class QAction;

namespace quantlens::snapshot {
struct Fix;
}

namespace quantlens::ui {

class Commands;
class Workbench;

/// What the user can do to make the model better, and to take that back.
class RepairCommands : public QObject {
public:
  struct Actions {
    QAction *undo;
    QAction *redo;
    /// In the order of recipe::Precision. Those that all selected ops have are checked.
    QList<QAction *> precisions;
    QAction *perAxis;
    QAction *fixAll;
    QAction *tune;
    QAction *loadRecipe;
    QAction *saveRecipe;
  };

  RepairCommands(Workbench &workbench, Commands &commands, QWidget *window);

  const Actions &actions() const { return actions_; }

  void changeRecipe(const recipe::Recipe &recipe) const;
  void applyFix(const snapshot::Fix &fix);
  void applyRules(const std::vector<recipe::Rule> &rules, const std::string &title);
  void setRange(snapshot::NodeId node, quant::Range range);
  /// Asks for samples if there are none, as tuning and ranking need them.
  void withSamples(const std::function<void()> &then);

private:
  using NodeTest = bool (*)(const snapshot::Node &);

  void addEditActions();
  void updateActions();
  std::vector<const snapshot::Node *> selected(NodeTest test) const;
  /// Gives each of `nodes` the choice that `rule` holds.
  void edit(const std::vector<const snapshot::Node *> &nodes, recipe::Rule rule,
            const std::string &choice);
  void fixAll();
  void askForTuningGoal();
  void askForRecipe();
  void askForRecipePath();

  Workbench &workbench_;
  Commands &commands_;
  QWidget *window_;
  Actions actions_{};
};

} // namespace quantlens::ui
