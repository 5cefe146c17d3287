#include "ui/panels/InspectorTabs.h"

#include "ui/Diagnosis.h"
#include "ui/RepairCommands.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/panels/ErrorInspector.h"
#include "ui/panels/ExportPanel.h"
#include "ui/panels/Inspector.h"
#include "ui/panels/WeightsPanel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

namespace quantlens::ui {
namespace {

enum Page : uint8_t { DetailsPage, ErrorPage, WeightsPage, ExportPage };

QWidget *makeEditBar(const RepairCommands::Actions &actions) {
  auto *bar = new QFrame;
  bar->setObjectName("editBar");
  auto *layout = new QHBoxLayout(bar);
  layout->setContentsMargins(12, 6, 8, 6);
  layout->setSpacing(3);
  layout->addWidget(plainLabel("Set to ", "faint"));
  const auto add = [&](QAction *action) {
    QToolButton *button = toolButton(action, Qt::ToolButtonTextOnly);
    button->setObjectName(action->objectName());
    layout->addWidget(button);
  };
  for (QAction *action : actions.precisions)
    add(action);
  layout->addStretch();
  add(actions.perAxis);
  bar->hide();
  QObject::connect(actions.precisions.front(), &QAction::enabledChanged, bar, &QWidget::setVisible);
  return bar;
}

} // namespace

InspectorTabs::InspectorTabs(Workbench &workbench, Commands &commands, RepairCommands &repair)
    : workbench_(workbench), tabs_(new QTabWidget) {
  tabs_->setObjectName("inspectorTabs");
  tabs_->setDocumentMode(true);
  tabs_->tabBar()->setDrawBase(false);
  tabs_->tabBar()->setExpanding(false);
  auto *weights = new WeightsPanel(workbench, commands);
  const auto showValues = [this, weights](snapshot::Index tensor) {
    tabs_->setCurrentIndex(WeightsPage);
    weights->choose(tensor);
  };
  tabs_->addTab(new Inspector(workbench, showValues), "Details");
  tabs_->addTab(new ErrorInspector(workbench, repair), "Error");
  tabs_->addTab(weights, "Weights");
  addExportPage(commands);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(tabs_, 1);
  layout->addWidget(makeEditBar(repair.actions()));
  connect(&workbench, &Workbench::diagnosisChanged, this, &InspectorTabs::followColouring);
  connect(&workbench, &Workbench::colouringChanged, this, &InspectorTabs::followColouring);
}

void InspectorTabs::addExportPage(Commands &commands) {
  tabs_->addTab(new ExportPanel(workbench_, commands), "Export");
  tabs_->setTabVisible(ExportPage, false);
  const auto leave = [this] {
    if (tabs_->currentIndex() == ExportPage)
      tabs_->setCurrentIndex(showsHeat_ ? ErrorPage : DetailsPage);
  };
  connect(&workbench_, &Workbench::exported, this, [this] {
    tabs_->setTabVisible(ExportPage, true);
    tabs_->setCurrentIndex(ExportPage);
  });
  connect(&workbench_, &Workbench::selectionChanged, this, leave);
  connect(&workbench_, &Workbench::documentChanged, this, [this, leave](const Document *previous) {
    if (!previous || previous->picture != workbench_.document()->picture)
      leave();
    if (previous && previous->opening != workbench_.document()->opening)
      tabs_->setTabVisible(ExportPage, false);
  });
}

void InspectorTabs::showError() {
  tabs_->setCurrentIndex(ErrorPage);
}

void InspectorTabs::followColouring() {
  const bool showsHeat = workbench_.colourBy() == ColourBy::Error;
  if (!workbench_.diagnosis().isMeasuring && std::exchange(showsHeat_, showsHeat) != showsHeat &&
      tabs_->currentIndex() < WeightsPage)
    tabs_->setCurrentIndex(showsHeat ? ErrorPage : DetailsPage);
}

} // namespace quantlens::ui
