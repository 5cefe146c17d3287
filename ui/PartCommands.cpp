#include "ui/PartCommands.h"

#include "core/session/ExportRequest.h"
#include "core/snapshot/Describe.h"
#include "core/support/Text.h"
#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QAction>

namespace quantlens::ui {
using namespace snapshot;

namespace {

/// The casts of a constant come along by themselves.
bool isOp(const Node &node) {
  return node.kind == NodeKind::Op || (isCast(node.kind) && !node.castsConstant);
}

std::vector<NodeId> selectedOps(const Workbench &workbench) {
  std::vector<NodeId> ops;
  for (const NodeId id : workbench.selectedNodes())
    if (isOp(*workbench.document()->picture->find(id)))
      ops.push_back(id);
  return ops;
}

std::vector<NodeId> isolatedOps(const GraphView &view) {
  std::vector<NodeId> ops;
  const std::vector<Node> &nodes = view.scene()->graph->nodes;
  for (Index at = 0; at < std::ssize(nodes); ++at)
    if (view.scene()->shows(at) && isOp(nodes[at]))
      ops.push_back(nodes[at].id);
  return ops;
}

} // namespace

QList<QAction *> makePartActions(QWidget &window, Workbench &workbench, Commands &commands,
                                 const GraphView &view) {
  const auto ask = [&commands](const std::vector<NodeId> &ops) {
    commands.askToExport("Export " + toQt(formatCount(ops.size(), "op")) + " as a model", "part",
                         {.part = session::Part{ops}});
  };
  QAction *selection = makeAction(&window, "export-selection", "E&xport the selection…",
                                  "Save the selected ops as a model of their own", "Ctrl+Shift+E",
                                  [ask, &workbench] { ask(selectedOps(workbench)); });
  QAction *isolated = makeAction(&window, "export-isolated", "Export the isolated &part…",
                                 "Save the isolated ops as a model of their own", "",
                                 [ask, &view] { ask(isolatedOps(view)); });
  const auto followSelection = [selection, &workbench] {
    selection->setEnabled(!selectedOps(workbench).empty());
  };
  const auto followView = [isolated, &view] { isolated->setEnabled(view.showsPart()); };
  QObject::connect(&workbench, &Workbench::selectionChanged, selection, followSelection);
  QObject::connect(&workbench, &Workbench::documentChanged, selection, followSelection);
  QObject::connect(&view, &GraphView::sceneChanged, isolated, followView);
  followSelection();
  followView();
  return {selection, isolated};
}

} // namespace quantlens::ui
