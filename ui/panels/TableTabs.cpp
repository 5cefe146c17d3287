#include "ui/panels/TableTabs.h"

#include "ui/Workbench.h"
#include "ui/models/IrModel.h"
#include "ui/models/StepTables.h"
#include "ui/panels/PropagationPanel.h"
#include "ui/panels/TablePanel.h"

#include <QHeaderView>
#include <QTabBar>

namespace quantlens::ui {

TableTabs::TableTabs(Workbench &workbench) : workbench_(workbench), ir_(new IrModel) {
  setObjectName("tables");
  setDocumentMode(true);
  tabBar()->setDrawBase(false);
  tabBar()->setExpanding(false);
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
    const int count = table->rowCount();
    setTabText(tab, count == 0 ? title : QString("%1 (%L2)").arg(title).arg(count));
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
