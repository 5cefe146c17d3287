#include "ui/panels/ErrorPanel.h"

#include "core/support/Text.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/ErrorTables.h"
#include "ui/panels/ErrorText.h"
#include "ui/panels/TablePanel.h"
#include "ui/plots/DepthPlot.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>

namespace quantlens::ui {
namespace {

std::string describeBasis(const snapshot::Comparison &comparison) {
  std::string text = formatCount(comparison.sampleCount,
                                 comparison.isFromRandomInputs ? "random input" : "sample");
  if (comparison.isAgainstTwin)
    text += ", against the dequantized twin";
  if (!comparison.leftOut.empty())
    text += "; " + formatCount(comparison.leftOut.size(), "op") + " left out";
  return text;
}

} // namespace

ErrorPanel::ErrorPanel(Workbench &workbench, QAction *exportReport) {
  auto *layers = new LayerTable;
  auto *weights = new WeightTable;
  auto *layerView = new TablePanel(workbench, "Layers", layers, {});
  auto *weightView = new TablePanel(workbench, "Weights", weights, {});
  for (TablePanel *view : {layerView, weightView})
    view->sortBy(ErrorTable::sqnrColumn, Qt::AscendingOrder);
  auto *depth = new DepthPlot([&workbench](snapshot::NodeId node) { workbench.select(node); });

  auto *pages = new QStackedWidget;
  QBoxLayout *bar = barAbove(*this, pages);
  const auto addPage = [&](const QString &title, QWidget *page) {
    auto *button = new QToolButton;
    button->setObjectName("show" + title);
    button->setText(title);
    button->setCheckable(true);
    button->setAutoExclusive(true);
    button->setChecked(pages->addWidget(page) == 0);
    connect(button, &QToolButton::clicked, pages, [pages, page] { pages->setCurrentWidget(page); });
    bar->addWidget(button);
  };
  addPage("Activations", layerView);
  addPage("Weights", weightView);
  addPage("Along depth", depth);
  QLabel *basis = plainLabel({}, "faint");
  basis->setObjectName("errorBasis");
  basis->setMinimumWidth(1);
  basis->setIndent(10);
  bar->addWidget(basis, 1);
  bar->addWidget(buttonFor(exportReport, "Report…", "exportReport"));

  connect(&workbench, &Workbench::selectionChanged, depth,
          [depth, &workbench] { depth->setSelection(workbench.selection()); });
  connect(&workbench, &Workbench::diagnosisChanged, this, [=, &workbench] {
    const Diagnosis &diagnosis = workbench.diagnosis();
    const auto &errors = diagnosis.errors;
    const bool isAgainstTwin = errors && errors->comparison().isAgainstTwin;
    layers->setErrors(errors);
    weights->setErrors(isAgainstTwin ? nullptr : errors);
    depth->setErrors(errors);
    depth->setSelection(workbench.selection());
    const QString reason = errors ? "Nothing of this kind could be measured."
                                  : toQt(whyNotMeasured(*workbench.document(), diagnosis));
    layerView->setEmptyText(reason);
    depth->setEmptyText(errors ? QString() : reason);
    weightView->setEmptyText(
        isAgainstTwin ? "Compare with the float model to see the weights' error." : reason);
    basis->setText(errors ? toQt(describeBasis(errors->comparison())) : QString());
  });
}

} // namespace quantlens::ui
