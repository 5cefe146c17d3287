#include "ui/graph/GraphPane.h"

#include "core/drawing/Labels.h"
#include "ui/GraphExport.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/Breadcrumb.h"
#include "ui/graph/FocusCommands.h"
#include "ui/graph/FoldCommands.h"
#include "ui/graph/GraphView.h"
#include "ui/graph/Minimap.h"
#include "ui/graph/PainterCanvas.h"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

namespace quantlens::ui {
namespace {

class LegendStrip : public QWidget {
public:
  explicit LegendStrip(Workbench &workbench) : workbench_(workbench) {
    setAccessibleName("Legend");
    connect(&workbench, &Workbench::documentChanged, this, qOverload<>(&QWidget::update));
    connect(&workbench, &Workbench::colouringChanged, this, qOverload<>(&QWidget::update));
  }

protected:
  void paintEvent(QPaintEvent *) override {
    if (!workbench_.document())
      return;
    const Document &document = *workbench_.document();
    drawing::Legend legend = legendOfColours(workbench_);
    if (document.isAtWorklistItem())
      legend.addPointer("current op");
    else if (!document.touched.empty())
      legend.addHalo();
    QPainter painter(this);
    const double scale = std::clamp(width() / std::max(1.0, legend.width()), 0.7, 1.0);
    painter.translate(0, height() / 2.0);
    painter.scale(scale, scale);
    PainterCanvas canvas(painter);
    legend.paint(canvas, {0, -drawing::Legend::height / 2});
  }

private:
  const Workbench &workbench_;
};

/// Says what is traced or isolated, and leads back to the whole graph.
QWidget *makeFocusBar(const FocusCommands &focus) {
  auto *bar = new QFrame;
  bar->setObjectName("focusBar");
  bar->hide();
  QLabel *words = plainLabel();
  words->setObjectName("focus");
  words->setWordWrap(true);
  QPushButton *fewer = buttonFor(focus.actions().narrow, "Fewer", "fewerNeighbours");
  QPushButton *more = buttonFor(focus.actions().widen, "More", "moreNeighbours");
  QPushButton *leave = buttonFor(focus.actions().leave, {}, "leaveFocus");
  auto *layout = new QHBoxLayout(bar);
  layout->setContentsMargins(10, 4, 6, 4);
  layout->addWidget(words, 1);
  for (QPushButton *button : {fewer, more, leave}) {
    button->setFocusPolicy(Qt::TabFocus);
    layout->addWidget(button);
  }
  QObject::connect(&focus, &FocusCommands::changed, bar, [=, &focus] {
    words->setText(focus.describe());
    fewer->setVisible(focus.isIsolating());
    more->setVisible(focus.isIsolating());
    leave->setText(focus.isTracing() ? "End the trace (Esc)" : "Show the whole graph (Esc)");
    bar->setVisible(focus.isTracing() || focus.isIsolating());
  });
  return bar;
}

} // namespace

GraphPane::GraphPane(Workbench &workbench)
    : workbench_(workbench), view_(new GraphView(workbench)), chooser_(new QComboBox),
      focus_(new FocusCommands(workbench, *view_, this)),
      folds_(new FoldCommands(workbench, *view_, this)) {
  chooser_->setObjectName("graphChooser");
  chooser_->setAccessibleName("Subgraph");
  chooser_->setToolTip("The subgraph to show");
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  chooser_->setMaximumWidth(180);
  auto *bar = new QFrame;
  bar->setObjectName("graphBar");
  auto *controls = new QHBoxLayout(bar);
  controls->setContentsMargins(4, 3, 6, 3);
  controls->setSpacing(0);
  addCallControls();
  controls->addWidget(chooser_);
  controls->addSpacing(10);
  controls->addWidget(new LegendStrip(workbench), 1);
  addFoldControls(*controls);
  addZoomControls(*controls);

  auto *layout = new QGridLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar, 0, 0, 1, 2);
  layout->addWidget(new Breadcrumb(workbench, *view_, leaveCall_), 1, 0, 1, 2);
  sides_ = new QSplitter;
  sides_->setHandleWidth(1);
  sides_->setChildrenCollapsible(false);
  sides_->addWidget(withMinimap(workbench, *view_));
  layout->addWidget(sides_, 2, 0, 1, 2);
  // Below the graph, so that nothing moves when it comes or goes.
  layout->addWidget(makeFocusBar(*focus_), 3, 0, 1, 2);
  layout->setRowStretch(2, 1);

  connect(view_, &GraphView::sceneChanged, this, &GraphPane::listGraphs);
  connect(chooser_, &QComboBox::activated, view_, &GraphView::showGraph);
}

void GraphPane::putBeside(QWidget *side, QWidget *title) {
  putTitle(*sides_->widget(0), title);
  sides_->insertWidget(0, side);
  sides_->setSizes({width(), width()});
}

QList<QAction *> GraphPane::focusActions() const {
  const FocusCommands::Actions &all = focus_->actions();
  return {all.upstream,     all.downstream, all.bothWays, all.isolate,
          all.isolateChain, all.widen,      all.narrow,   all.leave};
}

QList<QAction *> GraphPane::selectionFoldActions() const {
  return {folds_->actions().fold, folds_->actions().unfold};
}

QList<QAction *> GraphPane::foldActions() const {
  const FoldCommands::Actions &all = folds_->actions();
  return {all.foldAll, all.unfoldAll, all.foldLevel, all.unfoldLevel, all.showGroups};
}

void GraphPane::addFoldControls(QBoxLayout &bar) {
  for (QAction *action : {folds_->actions().foldAll, folds_->actions().unfoldAll}) {
    QToolButton *button = toolButton(action);
    bar.addWidget(button);
    connect(view_, &GraphView::sceneChanged, button, [this, button] {
      button->setVisible(view_->scene() && !view_->scene()->groups->all.empty());
    });
  }
}

void GraphPane::addZoomControls(QBoxLayout &bar) {
  const auto add = [&](const char *name, const QString &text, const QList<QKeySequence> &keys,
                       auto perform) {
    auto *action = new QAction(icon(name), text, this);
    action->setShortcuts(keys);
    action->setToolTip(text + " (" + keys.front().toString() + ")");
    connect(action, &QAction::triggered, this, perform);
    addAction(action);
    bar.addWidget(toolButton(action));
  };
  constexpr double factor = 1.25;
  QLabel *zoom = plainLabel({}, "faint");
  zoom->setAlignment(Qt::AlignCenter);
  zoom->setFixedWidth(44);
  add("zoom-out", "Zoom out", {{"Ctrl+-"}, {"-"}}, [this] { view_->zoomBy(1 / factor); });
  bar.addWidget(zoom);
  add("zoom-in", "Zoom in", {{"Ctrl++"}, {"Ctrl+="}, {"+"}, {"="}},
      [this] { view_->zoomBy(factor); });
  add("fit", "Fit the graph", {{"Ctrl+0"}}, [this] { view_->fit(); });
  connect(view_, &GraphView::cameraMoved, this, [this, zoom] {
    zoom->setText(QString("%1%").arg(qRound(100 * view_->camera().zoom())));
  });
}

void GraphPane::addCallControls() {
  openCall_ = makeAction(
      this, "open-call", "&Open the call", "Show the ops that the selected op calls", "Alt+Right",
      [this] { view_->openCall(*workbench_.document()->picture->find(workbench_.selection())); });
  leaveCall_ =
      makeAction(this, "leave-call", "&Back to the call", "Show the op that calls this graph",
                 "Alt+Left", [this] { workbench_.select(view_->callerOf(view_->graphIndex())); });
  connect(view_, &GraphView::sceneChanged, this, &GraphPane::updateCallControls);
  connect(&workbench_, &Workbench::selectionChanged, this, &GraphPane::updateCallControls);
  updateCallControls();
}

void GraphPane::updateCallControls() {
  const snapshot::NodeId selected = workbench_.selection();
  openCall_->setEnabled(selected != 0 &&
                        !workbench_.document()->picture->find(selected)->callees.empty());
  leaveCall_->setEnabled(view_->callerOf(view_->graphIndex()) != 0);
}

void GraphPane::listGraphs() {
  chooser_->clear();
  if (const drawing::Scene *scene = view_->scene())
    for (snapshot::Index graph = 0; graph < std::ssize(scene->snapshot->graphs); ++graph)
      chooser_->addItem(toQt(drawing::titleOfGraph(*scene->snapshot, graph)));
  chooser_->setCurrentIndex(view_->graphIndex());
  chooser_->view()->setMinimumWidth(std::min(600, chooser_->view()->sizeHintForColumn(0) + 24));
  chooser_->setVisible(chooser_->count() > 1);
}

} // namespace quantlens::ui
