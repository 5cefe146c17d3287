#include "ui/ViewCommands.h"

#include "ui/CommandPalette.h"
#include "ui/Commands.h"
#include "ui/GraphExport.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QAction>
#include <QMainWindow>

namespace quantlens::ui {

QAction *makePaletteAction(QMainWindow &window) {
  return makeAction(&window, "commands", "Co&mmands…", "Find any command by its name",
                    "Ctrl+Shift+P", [&window] { (new CommandPalette(*window.menuBar()))->open(); });
}

QAction *makeGraphExportAction(QMainWindow &window, Workbench &workbench, Commands &commands,
                               const GraphView &view) {
  QAction *action = makeAction(
      &window, "export-graph", "Export the grap&h…", "Save the graph as SVG or PNG", "", [&] {
        commands.askWhereToSave(
            "Export the graph", toQt(workbench.document()->state.model.stem()),
            {"Drawing of all graphs (*.svg)", "Picture of the graph as shown (*.png)"},
            [&](const QString &path) { exportGraph(workbench, view, path); });
      });
  action->setEnabled(false);
  QObject::connect(&workbench, &Workbench::documentChanged, action,
                   [action] { action->setEnabled(true); });
  return action;
}

} // namespace quantlens::ui
