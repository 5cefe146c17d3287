#include "ui/ViewCommands.h"

#include "core/report/Spreadsheet.h"
#include "ui/CommandPalette.h"
#include "ui/Commands.h"
#include "ui/GraphExport.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>

namespace quantlens::ui {

QAction *makeCopyAction(Workbench &workbench, GraphView &view) {
  QAction *action = makeAction(
      &view, "copy", "&Copy the names", "Copy the names of the selected ops", "Ctrl+C", [&] {
        QStringList names;
        for (const snapshot::NodeId node : workbench.selectedNodes())
          names.append(toQt(report::asTextCell(workbench.document()->picture->find(node)->name)));
        QGuiApplication::clipboard()->setText(names.join('\n'));
      });
  // Tables and texts copy their own.
  action->setShortcutContext(Qt::WidgetShortcut);
  view.addAction(action);
  const auto follow = [action, &workbench] { action->setEnabled(workbench.selection() != 0); };
  QObject::connect(&workbench, &Workbench::selectionChanged, action, follow);
  QObject::connect(&workbench, &Workbench::documentChanged, action, follow);
  follow();
  return action;
}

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
