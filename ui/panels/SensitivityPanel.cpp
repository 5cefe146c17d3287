#include "ui/panels/SensitivityPanel.h"

#include "core/drawing/Heat.h"
#include "ui/RepairCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/SensitivityTable.h"
#include "ui/panels/TablePanel.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace quantlens::ui {

SensitivityPanel::SensitivityPanel(Workbench &workbench, RepairCommands &repair)
    : workbench_(workbench), repair_(repair), table_(new SensitivityTable),
      view_(new TablePanel(workbench, "Sensitivity", table_, {})), basis_(plainLabel({}, "faint")),
      rank_(pushButton("rank", "Rank")), widen_(pushButton("widen", "Widen this")) {
  view_->sortBy(0, Qt::DescendingOrder);
  basis_->setObjectName("rankingBasis");
  basis_->setMinimumWidth(1);
  basis_->setIndent(10);
  widen_->setToolTip("Add the rules for the chosen row to the recipe");
  QBoxLayout *bar = barAbove(*this, view_);
  bar->addWidget(rank_);
  bar->addWidget(basis_, 1);
  bar->addWidget(widen_);

  connect(rank_, &QPushButton::clicked, this, [this] { repair_.withSamples([this] { rank(); }); });
  connect(widen_, &QPushButton::clicked, this, &SensitivityPanel::widen);
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this] { widen_->setEnabled(view_->selectionModel()->hasSelection()); });
  connect(&workbench, &Workbench::documentChanged, this, &SensitivityPanel::showDocument);
}

void SensitivityPanel::rank() {
  workbench_.perform("Ranking the ops", [this](session::Session &session, const Job &job) {
    return [this, recipe = session.state().recipe,
            ranking = std::make_shared<const snapshot::Sensitivity>(session.sensitivity(job))] {
      ranking_ = ranking;
      recipe_ = recipe;
      refresh();
    };
  });
}

void SensitivityPanel::widen() {
  const snapshot::RegionSensitivity &region = table_->regionAt(view_->currentIndex().row());
  repair_.applyRules(region.rules, "Widen " + region.title);
}

void SensitivityPanel::showDocument(const Document *previous) {
  const Document &document = *workbench_.document();
  if (!previous || previous->opening != document.opening ||
      previous->state.samples != document.state.samples)
    ranking_.reset();
  refresh();
}

void SensitivityPanel::refresh() {
  const Document &document = *workbench_.document();
  table_->setSensitivity(ranking_, document.picture);
  rank_->setEnabled(!document.cameQuantized);
  widen_->setEnabled(view_->selectionModel()->hasSelection());
  view_->setEmptyText(
      document.cameQuantized
          ? "Ranking starts from the float model. Open that one."
          : "Rank finds the ops and connected regions that are most worth widening from int8.");
  if (!ranking_) {
    basis_->clear();
    return;
  }
  basis_->setText("Gains over " + toQt(drawing::formatSqnr(ranking_->outputSqnrDb)) +
                  (ranking_->isFromRandomInputs ? ", on random inputs" : "") +
                  (recipe_ == document.state.recipe ? "" : ". The recipe has changed since."));
}

} // namespace quantlens::ui
