#include "ui/DebugCommands.h"

#include "ui/Commands.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QInputDialog>
#include <QRegularExpression>

namespace quantlens::ui {

using namespace snapshot;

namespace {

bool isLiftable(const Node &node) {
  return node.kind != NodeKind::Input && node.kind != NodeKind::Output;
}

/// A loop or a branch has two graphs.
bool isCall(const Node &node) {
  return node.callees.size() == 1;
}

} // namespace

DebugCommands::DebugCommands(Workbench &workbench, Commands &commands, QWidget *window)
    : workbench_(workbench), commands_(commands), window_(window) {
  actions_ = {
      .stepInto =
          makeAction(window, "step-into", "Step &into", "Do one rewrite or worklist item", "F11",
                     [this] { commands_.withSamples([this] { workbench_.stepInto(); }); }),
      .smallStepBack = makeAction(window, "small-step-back", "Small step bac&k",
                                  "Undo one rewrite or worklist item", "Shift+F11",
                                  [this] { workbench_.smallStepBack(); }),
      .replay =
          makeAction(window, "replay", "Repla&y this step", "Enter the current step at its start",
                     "Ctrl+F11", [this] { workbench_.seek(0); }),
      .goToPropagation = makeAction(window, "propagation", "&Go to propagation",
                                    "Go to this step's first worklist item", "Ctrl+G",
                                    [this] { workbench_.goToPropagation(); }),
      .runUntilChanged =
          makeAction(window, "run-until", "Run &until this op changes",
                     "Stop at the next small step that touches the selected op", "Ctrl+F10",
                     [this] { commands_.withSamples([this] { runUntilChanged(); }); }),
      .lift = makeAction(window, "lift", "&Lift into a function…",
                         "Move the selected ops into a function, and call it", "Ctrl+L",
                         [this] { askForFunctionName(); }),
      .inlineCalls =
          makeAction(window, "inline", "I&nline", "Replace the selected calls by their ops",
                     "Ctrl+Shift+L", [this] { inlineCalls(); }),
  };
  connect(&workbench, &Workbench::documentChanged, this, &DebugCommands::updateActions);
  connect(&workbench, &Workbench::selectionChanged, this, &DebugCommands::updateActions);
  updateActions();
}

void DebugCommands::updateActions() {
  const session::State nothing{.steps = {{}}};
  const session::State &state = workbench_.document() ? workbench_.document()->state : nothing;
  const size_t count = state.steps[state.current].smallStepCount;
  const size_t done = state.inside ? state.inside->position : count;
  actions_.stepInto->setEnabled(done < count || state.current + 1 < state.steps.size());
  actions_.smallStepBack->setEnabled(done > 0);
  actions_.replay->setEnabled(count > 0);
  actions_.goToPropagation->setEnabled(state.inside ? startOfPropagation(*state.inside).has_value()
                                                    : state.propagation && count > 0);
  actions_.runUntilChanged->setEnabled(workbench_.selectedNodes().size() == 1);
  // A pass runs on the step's end, whose ops are not those shown inside it.
  actions_.lift->setEnabled(done == count && !selectedIds(isLiftable).empty());
  actions_.inlineCalls->setEnabled(done == count && !selectedIds(isCall).empty());
}

void DebugCommands::runUntilChanged() {
  if (const Node *node = workbench_.document()->picture->find(workbench_.selection()))
    workbench_.runUntilChanged(*node);
}

void DebugCommands::askForFunctionName() {
  auto *dialog = new QInputDialog(window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Lift into a function");
  dialog->setLabelText("The function's name; a number is added to it:");
  dialog->setTextValue("lifted");
  dialog->setOkButtonText("Lift");
  connect(dialog, &QInputDialog::textValueSelected, this,
          [this, ops = selectedIds(isLiftable)](QString name) {
            name = name.trimmed().replace(QRegularExpression("[^A-Za-z0-9_.]"), "_");
            workbench_.runPasses(session::pipelineFor(
                "quant-lift-ops", {{"ops", ops}, {"name", name.toStdString()}}));
          });
  dialog->open();
}

void DebugCommands::inlineCalls() {
  workbench_.runPasses(
      session::pipelineFor("quant-inline-calls", {{"calls", selectedIds(isCall)}}));
}

std::string DebugCommands::selectedIds(NodeTest test) const {
  std::string ids;
  for (const NodeId id : workbench_.selectedNodes())
    if (test(*workbench_.document()->picture->find(id)))
      ids += (ids.empty() ? "" : ",") + std::to_string(id);
  return ids;
}

} // namespace quantlens::ui
