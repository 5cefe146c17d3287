#include "ui/graph/FocusCommands.h"

#include "core/drawing/Labels.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"

#include <QAction>
#include <QKeyEvent>

namespace quantlens::ui {

using namespace snapshot;
using drawing::Direction;

FocusCommands::FocusCommands(Workbench &workbench, GraphView &view, QWidget *pane)
    : QObject(pane), workbench_(workbench), view_(view) {
  actions_ = {
      .upstream = makeAction(pane, "trace-upstream", "Trace &upstream",
                             "Fade all that does not lead to the selection", "Alt+Up",
                             [this] { trace(Direction::Upstream); }),
      .downstream = makeAction(pane, "trace-downstream", "Trace &downstream",
                               "Fade all that the selection does not lead to", "Alt+Down",
                               [this] { trace(Direction::Downstream); }),
      .bothWays = makeAction(pane, "trace-both", "&Trace both ways",
                             "Fade all that is not on a way through the selection", "Ctrl+B",
                             [this] { trace(Direction::Both); }),
      .isolate = makeAction(pane, "isolate", "Isolate the &neighbourhood",
                            "Show only the selection and the ops before and after it", "Ctrl+K",
                            [this] { isolate(workbench_.selectedNodes(), 2); }),
      .isolateChain = makeAction(pane, "isolate-chain", "Isolate the c&hain",
                                 "Show only the selected chain of casts and the ops at its ends",
                                 "Ctrl+Shift+K", [this] { isolate(selectedChain(), 1); }),
      .widen =
          makeAction(pane, "more-neighbours", "&More neighbours", "Isolate one op further each way",
                     "Ctrl+]", [this] { layOutPart(distance_ + 1, true); }),
      .narrow =
          makeAction(pane, "fewer-neighbours", "Fe&wer neighbours", "Isolate one op less each way",
                     "Ctrl+[", [this] { layOutPart(distance_ - 1, true); }),
      .leave = makeAction(pane, "leave-focus", "Show the whole &graph",
                          "End the trace or the isolation (Esc)", "", [this] { leave(); }),
  };
  // Esc is Cancel's shortcut, so it is taken here only where nothing else has used it.
  view.installEventFilter(this);
  connect(&view, &GraphView::graphOpened, this, [this] {
    view_.window()->installEventFilter(this);
    traced_.clear();
    forgetPart();
  });
  connect(&view, &GraphView::partLeft, this, &FocusCommands::forgetPart);
  connect(&view, &GraphView::sceneChanged, this, &FocusCommands::retrace);
  connect(&workbench, &Workbench::selectionChanged, this, &FocusCommands::refresh);
  connect(&workbench, &Workbench::documentChanged, this, [this] {
    // The ops that a small step touched must be seen, wherever they are.
    if (!view_.showsPart() && !workbench_.document()->touched.empty())
      forgetPart();
    if (isIsolating() && !view_.showsPart())
      layOutPart(distance_, true);
    refresh();
  });
  refresh();
}

bool FocusCommands::eventFilter(QObject *, QEvent *event) {
  if (event->type() != QEvent::KeyPress ||
      static_cast<QKeyEvent *>(event)->key() != Qt::Key_Escape || !actions_.leave->isEnabled())
    return false;
  leave();
  return true;
}

FocusCommands::Anchors FocusCommands::anchorsOf(const std::vector<NodeId> &nodes) const {
  Anchors anchors;
  for (const NodeId id : nodes)
    anchors.push_back({.id = id, .origin = workbench_.document()->picture->find(id)->origin});
  return anchors;
}

std::vector<Index> FocusCommands::positionsOf(const Anchors &anchors) const {
  std::vector<Index> positions;
  for (const Node &anchor : anchors) {
    const Picture &picture = *workbench_.document()->picture;
    if (const auto at = picture.locate(picture.counterpartOf(anchor));
        at && at->graph == view_.graphIndex())
      positions.push_back(at->node);
  }
  return positions;
}

QString FocusCommands::nameOf(const Anchors &anchors) const {
  const std::vector<Index> nodes = positionsOf(anchors);
  return toQt(nodes.size() == 1 ? drawing::labelOf(view_.scene()->graph->nodes[nodes.front()])
                                : formatCount(nodes.size(), "op"));
}

QString FocusCommands::describe() const {
  QStringList parts;
  if (isIsolating())
    parts.append("Isolated: " + nameOf(isolated_) + " and up to " +
                 toQt(formatCount(distance_, "op")) + " each way");
  if (isTracing())
    parts.append((direction_ == Direction::Upstream     ? "Tracing upstream of "
                  : direction_ == Direction::Downstream ? "Tracing downstream of "
                                                        : "Tracing both ways from ") +
                 nameOf(traced_));
  return parts.join("  ·  ");
}

std::vector<NodeId> FocusCommands::selectedChain() const {
  std::vector<NodeId> casts;
  const std::vector<Index> selected = positionsOf(anchorsOf(workbench_.selectedNodes()));
  if (selected.empty())
    return casts;
  const Graph &graph = *view_.scene()->graph;
  if (const Index chain = graph.nodes[selected.back()].chain; chain != none)
    for (const Index cast : graph.chains[chain].nodes)
      casts.push_back(graph.nodes[cast].id);
  return casts;
}

void FocusCommands::trace(Direction direction) {
  traced_ = anchorsOf(workbench_.selectedNodes());
  direction_ = direction;
  retrace();
}

void FocusCommands::retrace() {
  if (const std::vector<Index> starts = positionsOf(traced_); starts.empty()) {
    traced_.clear();
    view_.setTrace(std::nullopt);
  } else {
    view_.setTrace(drawing::Trace(*view_.scene(), starts, direction_));
  }
  refresh();
}

void FocusCommands::isolate(const std::vector<NodeId> &nodes, int distance) {
  traced_.clear();
  isolated_ = anchorsOf(nodes);
  layOutPart(distance, false);
}

void FocusCommands::layOutPart(int distance, bool keepsPlace) {
  const std::vector<Index> starts = positionsOf(isolated_);
  if (starts.empty()) {
    forgetPart();
    return;
  }
  distance_ = distance;
  const auto layOut = [=, this, picture = workbench_.document()->picture,
                       shown = view_.graphIndex()](const Job &job) -> Chore::Answer {
    const Graph &graph = picture->snapshot().graphs[shown];
    const auto part = std::make_shared<const drawing::Scene>(drawing::buildPart(
        picture->snapshot(), graph, reach(graph, starts, Direction::Both, distance), job));
    return [=, this] {
      if (workbench_.document()->picture == picture)
        view_.showPart(part, keepsPlace ? none : starts.back());
    };
  };
  workbench_.layOut(layoutStop_, layOut);
  refresh();
}

void FocusCommands::forgetPart() {
  layoutStop_.request_stop();
  isolated_.clear();
  refresh();
}

void FocusCommands::leave() {
  if (isTracing()) {
    traced_.clear();
    retrace();
  } else {
    view_.showWhole();
  }
}

void FocusCommands::refresh() {
  const bool hasSelection = !positionsOf(anchorsOf(workbench_.selectedNodes())).empty();
  for (QAction *action :
       {actions_.upstream, actions_.downstream, actions_.bothWays, actions_.isolate})
    action->setEnabled(hasSelection);
  actions_.isolateChain->setEnabled(!selectedChain().empty());
  actions_.widen->setEnabled(isIsolating());
  actions_.narrow->setEnabled(isIsolating() && distance_ > 1);
  actions_.leave->setEnabled(isTracing() || isIsolating());
  Q_EMIT changed();
}

} // namespace quantlens::ui
