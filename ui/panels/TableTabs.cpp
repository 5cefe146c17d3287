#include "ui/panels/TableTabs.h"

#include "ui/Diagnosis.h"
#include "ui/Workbench.h"
#include "ui/models/FindingTable.h"
#include "ui/models/IrModel.h"
#include "ui/models/StepTables.h"
#include "ui/panels/ErrorPanel.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/IrDelegate.h"
#include "ui/panels/PropagationPanel.h"
#include "ui/panels/SensitivityPanel.h"
#include "ui/panels/TablePanel.h"

#include <QHeaderView>
#include <QTabBar>

namespace quantlens::ui {
namespace {

QString withCount(const QString &title, size_t count) {
  return count == 0 ? title : QString("%1 (%L2)").arg(title).arg(count);
}

} // namespace

TableTabs::TableTabs(Workbench &workbench, RepairCommands &repair, QAction *exportReport)
    : workbench_(workbench), ir_(new IrModel) {
  setObjectName("tables");
  setDocumentMode(true);
  tabBar()->setDrawBase(false);
  tabBar()->setExpanding(false);
  addFindings(repair);
  addTab(new ErrorPanel(workbench, exportReport), "Layers");
  addTab(new SensitivityPanel(workbench, repair), "Sensitivity");
  addTable("Chains", new ChainTable, "This step has no quantize or dequantize ops.");
  addTable("Changes", new ChangeTable, "No op was added, removed or retyped in this step.");
  addPropagation();
  addIr();
  addTable("Log", new LogTable, "No warnings so far.");
}

void TableTabs::addTable(const QString &title, StepTable *table, const QString &emptyText) {
  auto *panel = new TablePanel(workbench_, title, table, emptyText);
  const int tab = addTab(panel, title);
  connect(&workbench_, &Workbench::documentChanged, this, [this, table, title, tab] {
    table->setDocument(workbench_.document());
    setTabText(tab, withCount(title, table->rowCount()));
  });
}

void TableTabs::addFindings(RepairCommands &repair) {
  const int tab = addTab(new FindingsPanel(workbench_, repair), "Findings");
  connect(&workbench_, &Workbench::diagnosisChanged, this, [this, tab] {
    const auto &findings = workbench_.diagnosis().findings;
    size_t count = 0;
    if (findings)
      for (const snapshot::Finding &finding : findings->found)
        count += finding.places.size();
    setTabText(tab, withCount("Findings", count));
    setTabIcon(tab, count == 0 ? QIcon() : iconOf(findings->found.front().severity));
  });
}

void TableTabs::addPropagation() {
  const int tab = addTab(new PropagationPanel(workbench_), "Propagation");
  connect(&workbench_, &Workbench::documentChanged, this, [this, tab](const Document *previous) {
    if (workbench_.document()->isAtWorklistItem() && !(previous && previous->isAtWorklistItem()))
      setCurrentIndex(tab);
  });
}

void TableTabs::addIr() {
  irView_ = new TablePanel(workbench_, "IR", ir_, "Printing the IR…");
  QFont fixed("DejaVu Sans Mono", font().pointSize());
  fixed.setStyleHint(QFont::Monospace);
  irView_->setFont(fixed);
  irView_->setItemDelegate(new IrDelegate(irView_));
  irView_->horizontalHeader()->hide();
  irView_->horizontalHeader()->setMaximumSectionSize(1 << 19);
  irView_->verticalHeader()->setDefaultSectionSize(QFontMetrics(fixed).height() + 3);
  addTab(irView_, "IR");

  connect(this, &QTabWidget::currentChanged, this, &TableTabs::requestIrIfShown);
  connect(&workbench_, &Workbench::documentChanged, this, [this](const Document *previous) {
    if (!previous || previous->picture != workbench_.document()->picture)
      ir_->setListing(nullptr);
    requestIrIfShown();
  });
  connect(&workbench_, &Workbench::listingReady, this, [this, fixed](const auto &listing) {
    ir_->setListing(listing);
    const double letter = QFontMetricsF(fixed).horizontalAdvance('0');
    irView_->horizontalHeader()->setMinimumSectionSize(
        qRound(letter * static_cast<double>(ir_->longestLine())));
    if (!irView_->selectionModel()->hasSelection())
      irView_->scrollTo(ir_->index(std::max(0, ir_->firstChangedRow() - 1), 0),
                        QTableView::PositionAtTop);
  });
}

void TableTabs::requestIrIfShown() {
  if (isVisible() && currentWidget() == irView_ && ir_->rowCount() == 0)
    workbench_.requestListing();
}

void TableTabs::showEvent(QShowEvent *event) {
  QTabWidget::showEvent(event);
  requestIrIfShown();
}

} // namespace quantlens::ui
