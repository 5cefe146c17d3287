#include "ui/panels/PropagationPanel.h"

#include "ui/Workbench.h"
#include "ui/models/PropagationTables.h"
#include "ui/panels/TablePanel.h"

#include <QHeaderView>

namespace quantlens::ui {

PropagationPanel::PropagationPanel(Workbench &workbench)
    : worklist_(new WorklistTable), ports_(new PortTable),
      worklistView_(new TablePanel(workbench, "Worklist", worklist_, "No op waits.")),
      portView_(
          new TablePanel(workbench, "Ports", ports_,
                         "Nothing propagates here. Step into prepare-quantize to watch it.")) {
  portView_->horizontalHeader()->setStretchLastSection(false);
  addWidget(worklistView_);
  addWidget(portView_);
  setHandleWidth(1);
  setStretchFactor(1, 1);
  setSizes({195, 600});
  connect(&workbench, &Workbench::documentChanged, this, [this, &workbench] {
    worklist_->setDocument(workbench.document());
    ports_->setDocument(workbench.document());
    // Better a scroll bar than a type that is cut off.
    portView_->resizeColumnToContents(ports_->columnCount() - 1);
    scrollToCurrentItem();
  });
}

void PropagationPanel::showEvent(QShowEvent *event) {
  QSplitter::showEvent(event);
  scrollToCurrentItem();
}

void PropagationPanel::resizeEvent(QResizeEvent *event) {
  QSplitter::resizeEvent(event);
  scrollToCurrentItem();
}

void PropagationPanel::scrollToCurrentItem() {
  const int row = ports_->rowOfInterest();
  if (row < 0)
    return;
  worklistView_->scrollToTop();
  // After a reset, the scroll bar has its new range only once the rows are laid out.
  static_cast<QAbstractItemView *>(portView_)->doItemsLayout();
  portView_->scrollTo(ports_->index(row, 0), QTableView::PositionAtCenter);
}

} // namespace quantlens::ui
