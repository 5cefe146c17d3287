#include "ui/panels/FindingsPanel.h"

#include "core/snapshot/Targets.h"
#include "core/support/Text.h"
#include "ui/Diagnosis.h"
#include "ui/RepairCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/FindingTable.h"
#include "ui/panels/FindingDetails.h"
#include "ui/panels/TablePanel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>

namespace quantlens::ui {

using namespace snapshot;

namespace {

QString describeCounts(const Findings &findings) {
  QStringList parts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
    if (const size_t count = countOf(findings, severity))
      parts.append(toQt(formatCount(count, nameOf(severity))));
  if (parts.isEmpty())
    parts.append("Nothing found");
  if (!findings.notChecked.empty())
    parts.append(QString("%1 not checked").arg(findings.notChecked.size()));
  return parts.join(", ") + (findings.isFromRandomInputs ? "; on random inputs" : "");
}

/// Of the most severe, the first about the op with the worst error. -1 if there are only notes.
int mostPressingOf(const Findings &findings, const drawing::ErrorMap *errors) {
  const std::vector<Finding> &found = findings.found;
  if (found.empty() || found.front().severity == Severity::Note)
    return -1;
  const NodeId worst = errors && errors->worstLayer() ? errors->worstLayer()->node : 0;
  for (int row = 0; row < std::ssize(found) && found[row].severity == found.front().severity; ++row)
    if (std::ranges::count(found[row].nodes, worst) > 0)
      return row;
  return 0;
}

} // namespace

FindingsPanel::FindingsPanel(Workbench &workbench, RepairCommands &repair)
    : workbench_(workbench), table_(new FindingTable),
      view_(new TablePanel(workbench, "Findings", table_, {})),
      details_(new FindingDetails(workbench, repair)), counts_(plainLabel()) {
  view_->horizontalHeader()->hide();
  view_->horizontalHeader()->setMinimumSectionSize(20);
  view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto *halves = new QSplitter;
  halves->setHandleWidth(1);
  halves->setChildrenCollapsible(false);
  halves->addWidget(view_);
  halves->addWidget(details_);
  halves->setSizes({4500, 5500});

  auto *target = new QComboBox;
  target->setObjectName("target");
  target->setAccessibleName("Target");
  target->setToolTip("The runtime that the model must run on");
  for (const Target &known : commonTargets())
    target->addItem(toQt(titleOf(known)));
  counts_->setObjectName("findingCounts");
  counts_->setMinimumWidth(1);
  counts_->setIndent(4);
  QPushButton *fixAll = buttonFor(repair.actions().fixAll, "Fix all", "fixAll");
  QBoxLayout *bar = barAbove(*this, halves);
  bar->addWidget(counts_, 1);
  bar->addWidget(plainLabel("Target", "faint"));
  bar->addWidget(target);
  bar->addSpacing(8);
  bar->addWidget(fixAll);

  connect(target, &QComboBox::activated, this,
          [this](int index) { workbench_.setTarget(commonTargets()[index]); });
  connect(&workbench, &Workbench::viewRestored, target, [target](const session::View &view) {
    target->setCurrentIndex(target->findText(toQt(titleOf(view.target))));
  });
  connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex &current) { showRow(current.row()); });
  connect(&workbench, &Workbench::diagnosisChanged, this, &FindingsPanel::showDiagnosis);
}

void FindingsPanel::showDiagnosis() {
  const Diagnosis &diagnosis = workbench_.diagnosis();
  if (findings_ && findings_ == diagnosis.findings)
    return;
  findings_ = diagnosis.findings;
  table_->setFindings(findings_);
  counts_->setText(findings_ ? describeCounts(*findings_) : QString());
  if (findings_)
    view_->setEmptyText("Every check passed.");
  else if (workbench_.document()->state.inside)
    view_->setEmptyText("The model is checked at the end of a step.");
  else
    view_->setEmptyText(diagnosis.checkFault.empty() ? "Checking…" : toQt(diagnosis.checkFault));
  // Showing a finding tries its fixes, which is too much work to spend on a note unasked.
  if (!view_->currentIndex().isValid() && findings_)
    view_->setCurrentIndex(table_->index(mostPressingOf(*findings_, diagnosis.errors.get()), 0));
  showRow(view_->currentIndex().row());
}

void FindingsPanel::showRow(int row) {
  details_->setVisible(table_->rowCount() > 0);
  if (const Finding *finding = table_->findingAt(row))
    details_->showFinding(findings_, *finding);
  else if (const Findings::Skipped *skipped = table_->skippedAt(row))
    details_->showText(skipped->id + " was not checked", skipped->reason);
  else
    details_->showText("No errors or warnings.", "Click a row to read it.");
}

} // namespace quantlens::ui
