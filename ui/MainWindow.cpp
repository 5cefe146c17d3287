#include "ui/MainWindow.h"

#include "core/support/Text.h"
#include "ui/ActivityBar.h"
#include "ui/Help.h"
#include "ui/MessageBar.h"
#include "ui/PartCommands.h"
#include "ui/ReloadBar.h"
#include "ui/SearchBox.h"
#include "ui/StartPage.h"
#include "ui/StepBar.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/SummaryBar.h"
#include "ui/Themes.h"
#include "ui/ViewCommands.h"
#include "ui/beside/BesideCommands.h"
#include "ui/graph/GraphPane.h"
#include "ui/graph/GraphView.h"
#include "ui/panels/InspectorTabs.h"
#include "ui/panels/PipelinePanel.h"
#include "ui/panels/TableTabs.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QComboBox>
#include <QDockWidget>
#include <QDropEvent>
#include <QLabel>
#include <QListView>
#include <QMenuBar>
#include <QMimeData>
#include <QStandardItemModel>
#include <QStatusBar>
#include <QToolBar>

namespace quantlens::ui {
namespace {

QStringList localFilesOf(const QDropEvent &event) {
  QStringList paths;
  for (const QUrl &url : event.mimeData()->urls())
    if (url.isLocalFile())
      paths.append(url.toLocalFile());
  return paths;
}

} // namespace

MainWindow::MainWindow(const QString &stateFolder)
    : user_(stateFolder),
      commands_(workbench_, this, user_.samplesFolder(),
                [this](AtStake stake, const auto &then) { sessions_.keepingWork(stake, then); }),
      debug_(workbench_, commands_, this), measure_(workbench_, commands_, this),
      repair_(workbench_, commands_, this), sessions_(workbench_, commands_, user_, this),
      beside_(std::make_unique<BesideCommands>(workbench_, commands_, this)),
      inspector_(new InspectorTabs(workbench_, commands_, repair_)),
      summaryBar_(
          new SummaryBar(workbench_, commands_, measure_, [this] { inspector_->showError(); })),
      startPage_(new StartPage(workbench_, commands_, user_)), graph_(new GraphPane(workbench_)),
      search_(new SearchBox(workbench_)), summary_(plainLabel({}, "faint")) {
  setWindowTitle("QuantLens");
  setAcceptDrops(true);
  auto *centre = new QWidget;
  auto *layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(startPage_, 1);
  layout->addWidget(summaryBar_);
  layout->addWidget(graph_, 1);
  // Below the graph, so that nothing moves when they come or go.
  layout->addWidget(new StepBar(workbench_, debug_, commands_.actions().step));
  layout->addWidget(new ReloadBar(workbench_, sessions_.actions().reload));
  layout->addWidget(new MessageBar(workbench_));
  setCentralWidget(centre);
  summaryBar_->hide();
  graph_->hide();

  sessions_.follow(graph_->view(), beside());
  addDocks();
  addToolBar();
  addMenus();
  summary_->setMinimumSize(1, 26);
  summary_->setIndent(8);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(summary_, 1);
  statusBar()->addPermanentWidget(new ActivityBar(workbench_, commands_.actions().cancel));
  connect(&workbench_, &Workbench::documentChanged, this, &MainWindow::showDocument);
}

MainWindow::~MainWindow() {
  // The panels refer to the workbench, which as a member would otherwise go before them.
  qDeleteAll(docks_);
  delete search_;
  delete centralWidget();
}

Beside &MainWindow::beside() {
  return beside_->beside();
}

void MainWindow::showFirstMatch(const QString &text) {
  if (const Document *document = workbench_.document().get();
      document && !document->touched.empty())
    graph_->view().centreOnTouched();
  else
    graph_->view().showFirstView();
  search_->search(text);
}

void MainWindow::addDocks() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  const auto add = [&](const QString &title, QWidget *panel, Qt::DockWidgetArea area) {
    auto *dock = new QDockWidget(title, this);
    dock->setObjectName(title);
    dock->setWidget(panel);
    // The tabs are their own title.
    dock->setTitleBarWidget(
        area != Qt::LeftDockWidgetArea ? new QWidget : plainLabel(title.toUpper(), "dockTitle"));
    dock->setFeatures(QDockWidget::DockWidgetClosable);
    addDockWidget(area, dock);
    dock->hide();
    dock->toggleViewAction()->setEnabled(false);
    docks_.append(dock);
  };
  auto *pipeline = new PipelinePanel(workbench_, commands_, repair_, debug_.actions().replay);
  auto *tables = new TableTabs(workbench_, repair_, measure_.actions().exportReport);
  beside_->offerOn(pipeline->steps());
  beside_->furnish(*graph_, *tables);
  add("Pipeline", pipeline, Qt::LeftDockWidgetArea);
  add("Inspector", inspector_, Qt::RightDockWidgetArea);
  add("Tables", tables, Qt::BottomDockWidgetArea);
}

void MainWindow::addToolBar() {
  const Commands::Actions &actions = commands_.actions();
  QToolBar *bar = QMainWindow::addToolBar("Toolbar");
  bar->setObjectName("toolBar");
  bar->setMovable(false);
  bar->toggleViewAction()->setVisible(false);
  bar->setIconSize({20, 20});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->addActions({actions.open, actions.samples});
  bar->addSeparator();
  bar->addActions({actions.back, actions.step, debug_.actions().stepInto, actions.run});
  bar->addSeparator();
  bar->addAction(repair_.actions().tune);
  for (QAction *move : {repair_.actions().undo, repair_.actions().redo}) {
    // Their text names what they would do, and is too long for here.
    move->setPriority(QAction::LowPriority);
    bar->addAction(move);
  }
  bar->addSeparator();
  bar->addAction(actions.exportModel);
  bar->addSeparator();
  bar->addWidget(makeColourChoice());
  bar->addWidget(search_);
}

QWidget *MainWindow::makeColourChoice() {
  auto *choice = new QComboBox;
  choice->setObjectName("colourBy");
  choice->setAccessibleName("Colour by");
  // In the order of ColourBy.
  choice->addItems({"precision", "state", "error"});
  auto *group = new QWidget;
  group->setToolTip("State needs a step that propagates, and error a model that has been measured");
  group->setEnabled(false);
  auto *layout = new QHBoxLayout(group);
  layout->setContentsMargins(6, 0, 6, 0);
  layout->addWidget(plainLabel("Colour by"));
  layout->addWidget(choice);
  connect(choice, &QComboBox::activated, this,
          [this](int index) { workbench_.setColourBy(static_cast<ColourBy>(index)); });
  const auto follow = [this, choice, group] {
    const auto *items = static_cast<QStandardItemModel *>(choice->model());
    for (int row = 0; row < choice->count(); ++row)
      items->item(row)->setEnabled(workbench_.canColourBy(static_cast<ColourBy>(row)));
    group->setEnabled(workbench_.canColourBy(ColourBy::State) ||
                      workbench_.canColourBy(ColourBy::Error));
    choice->setCurrentIndex(static_cast<int>(workbench_.colourBy()));
  };
  connect(&workbench_, &Workbench::documentChanged, this, follow);
  connect(&workbench_, &Workbench::colouringChanged, this, follow);
  return group;
}

void MainWindow::addMenus() {
  const DebugCommands::Actions &debug = debug_.actions();
  const Commands::Actions &actions = commands_.actions();
  const MeasureCommands::Actions &measure = measure_.actions();
  const RepairCommands::Actions &repair = repair_.actions();
  QMenu *file = menuBar()->addMenu("&File");
  file->addActions({actions.open, actions.openFolder});
  sessions_.addRecentMenu(*file);
  QMenu *builtIn = file->addMenu("Open a &built-in sample");
  for (const BuiltInSample &sample : builtInSamples)
    builtIn->addAction(sample.title, this, [this, &sample] { commands_.openBuiltIn(sample); });
  file->addActions({sessions_.actions().reload, actions.importOptions});
  file->addSeparator();
  file->addActions({sessions_.actions().save, sessions_.actions().saveAs});
  file->addSeparator();
  file->addActions({actions.samples, measure.randomInputs, measure.compare, measure.dropReference});
  file->addSeparator();
  file->addActions({repair.loadRecipe, repair.saveRecipe});
  file->addSeparator();
  file->addActions({actions.exportModel, measure.exportReport});
  file->addAction(makeGraphExportAction(*this, workbench_, commands_, graph_->view()));
  file->addSeparator();
  file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

  QMenu *edit = menuBar()->addMenu("&Edit");
  edit->addActions({repair.undo, repair.redo});
  edit->addSeparator();
  edit->addAction(makeCopyAction(workbench_, graph_->view()));
  edit->addActions(search_->commands());
  edit->addSeparator();
  edit->addActions({repair.fixAll, repair.tune});

  QMenu *pipeline = menuBar()->addMenu("&Pipeline");
  pipeline->addActions({actions.back, actions.step, actions.run, actions.runPass});
  pipeline->addSeparator();
  pipeline->addActions({debug.stepInto, debug.smallStepBack, debug.replay, debug.goToPropagation});
  pipeline->addSeparator();
  pipeline->addAction(actions.cancel);

  QMenu *selection = menuBar()->addMenu("&Selection");
  selection->setObjectName("selectionMenu");
  selection->addActions(repair.precisions);
  selection->addAction(repair.perAxis);
  selection->addSeparator();
  selection->addAction(debug.runUntilChanged);
  selection->addSeparator();
  selection->addActions({debug.lift, debug.inlineCalls});
  selection->addSeparator();
  selection->addActions(graph_->callActions());
  selection->addSeparator();
  selection->addActions(graph_->selectionFoldActions());
  selection->addSeparator();
  selection->addActions(graph_->focusActions());
  selection->addSeparator();
  selection->addActions(makePartActions(*this, workbench_, commands_, graph_->view()));
  GraphView &graph = graph_->view();
  graph.setContextMenuPolicy(Qt::CustomContextMenu);
  connect(&graph, &QWidget::customContextMenuRequested, selection,
          [selection, &graph](const QPoint &place) { selection->popup(graph.mapToGlobal(place)); });

  QMenu *view = menuBar()->addMenu("&View");
  view->addAction(makePaletteAction(*this));
  view->addActions(graph_->actions());
  view->addSeparator();
  view->addActions(graph_->foldActions());
  view->addSeparator();
  beside_->addMenu(*view);
  view->addSeparator();
  for (const QDockWidget *dock : docks_)
    view->addAction(dock->toggleViewAction());
  view->addSeparator();
  Themes::instance().choose(user_.value("theme").toString());
  Themes::instance().addMenu(*view,
                             [this](const QString &theme) { user_.setValue("theme", theme); });

  addHelpMenu(*menuBar());
}

void MainWindow::showDocument(const Document *previous) {
  if (!previous) {
    startPage_->hide();
    summaryBar_->show();
    graph_->show();
    for (QDockWidget *dock : docks_) {
      dock->show();
      dock->toggleViewAction()->setEnabled(true);
    }
    resizeDocks(docks_.first(2), {250, std::clamp(width() * 22 / 100, 300, 380)}, Qt::Horizontal);
    resizeDocks(docks_.last(1), {std::clamp(height() * 31 / 100, 200, 320)}, Qt::Vertical);
    restoreState(user_.value("docks").toByteArray());
    graph_->view().setFocus();
  }
  const Document &document = *workbench_.document();
  const session::State &state = document.state;
  const snapshot::Totals &totals = state.snapshot->totals;
  const QString name = toQt(state.model.filename());
  setWindowTitle((document.sessionFile.empty() ? name : toQt(document.sessionFile.filename())) +
                 (document.hasUnsavedWork ? " •" : "") + " – QuantLens");
  summary_->setText(QStringList{name, toQt(state.steps[state.current].title),
                                toQt(formatCount(totals.ops, "op")),
                                toQt(formatByteCount(totals.constantBytes)) + " of constants"}
                        .join("  ·  "));
}

bool MainWindow::restorePlace() {
  return restoreGeometry(user_.value("geometry").toByteArray());
}

void MainWindow::closeEvent(QCloseEvent *event) {
  const Document *document = workbench_.document().get();
  if (!mayClose_ && (workbench_.unfinishedWork() || (document && document->hasUnsavedWork))) {
    event->ignore();
    sessions_.keepingWork(AtStake::AllWork, [this] {
      mayClose_ = true;
      close();
    });
    return;
  }
  user_.setValue("geometry", saveGeometry());
  // The start page hides all docks.
  if (document)
    user_.setValue("docks", saveState());
}

void MainWindow::resizeEvent(QResizeEvent *event) {
  QMainWindow::resizeEvent(event);
  // In a narrow window these give up their words, so that the search box stays in sight.
  const Commands::Actions &actions = commands_.actions();
  for (QAction *action : {actions.open, actions.samples, actions.back, debug_.actions().stepInto})
    action->setPriority(width() < 1280 ? QAction::LowPriority : QAction::NormalPriority);
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event) {
  if (!localFilesOf(*event).isEmpty())
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event) {
  commands_.openFiles(localFilesOf(*event));
}

} // namespace quantlens::ui
