#include "ui/panels/PipelinePanel.h"

#include "core/support/Text.h"
#include "ui/Commands.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/StepModel.h"
#include "ui/panels/RecipeBox.h"
#include "ui/panels/StepDelegate.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QListView>
#include <QPushButton>

namespace quantlens::ui {
namespace {

QString describeSamples(const session::State &state) {
  if (state.samples.empty())
    return "None yet. Calibrating and measuring need typical inputs.";
  const samples::Contents &contents = state.sampleContents;
  if (state.samples.isRandom())
    return toQt(formatCount(contents.count, "random input")) + ". All figures rest on them.";
  QStringList lines{toQt(state.samples.path.filename()),
                    toQt(formatCount(contents.count, "sample")) +
                        (contents.hasLabels ? " with labels" : "")};
  for (const std::string &remark : contents.remarks)
    lines.append(toQt(remark));
  return lines.join("\n");
}

} // namespace

PipelinePanel::PipelinePanel(Workbench &workbench, Commands &commands, const RepairCommands &repair,
                             QAction *replay)
    : workbench_(workbench), model_(new StepModel), steps_(new QListView),
      importOptions_(buttonFor(commands.actions().importOptions, "Inputs and outputs…")),
      samples_(plainLabel()), reference_(plainLabel({}, "faint")),
      recipe_(new RecipeBox(workbench, repair)) {
  QBoxLayout *layout = scrollingColumn(*this);
  setMinimumWidth(245);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  addSteps(*layout, commands);

  auto *below = new QVBoxLayout;
  layout->addLayout(below);
  below->setContentsMargins(12, 4, 12, 8);
  below->setSpacing(4);
  auto *buttons = new QHBoxLayout;
  buttons->addWidget(buttonFor(replay, "Replay"));
  buttons->addWidget(buttonFor(commands.actions().runPass, "Run pass…"));
  below->addLayout(buttons);
  below->addWidget(importOptions_);
  below->addSpacing(8);
  QAbstractButton *choose = linkButton("otherSamples", "Choose…");
  bind(choose, commands.actions().samples);
  below->addLayout(headingRow(plainLabel("SAMPLES", "heading"), {choose}));
  samples_->setObjectName("samplesInUse");
  reference_->setObjectName("referenceInUse");
  for (QLabel *label : {samples_, reference_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    below->addWidget(label);
  }
  below->addSpacing(8);
  below->addWidget(recipe_);
  layout->addStretch();
  connect(&workbench, &Workbench::documentChanged, this, &PipelinePanel::showDocument);
  connect(&workbench, &Workbench::diagnosisChanged, this,
          [this] { model_->setOutputErrors(workbench_.diagnosis().stepSqnrDb); });
}

void PipelinePanel::addSteps(QBoxLayout &layout, Commands &commands) {
  model_->setParent(this);
  steps_->setObjectName("steps");
  steps_->setAccessibleName("Steps");
  steps_->setModel(model_);
  steps_->setItemDelegate(new StepDelegate(*model_, this));
  steps_->setVerticalScrollMode(QListView::ScrollPerPixel);
  steps_->setFrameShape(QFrame::NoFrame);
  steps_->setSelectionMode(QListView::NoSelection);
  steps_->viewport()->setAttribute(Qt::WA_Hover);
  layout.addWidget(steps_, 1);
  const auto goTo = [&commands](const QModelIndex &index) { commands.goTo(index.row()); };
  connect(steps_, &QListView::clicked, this, goTo);
  auto *enter = new QAction(steps_);
  enter->setShortcuts({Qt::Key_Return, Qt::Key_Enter, Qt::Key_Space});
  enter->setShortcutContext(Qt::WidgetShortcut);
  steps_->addAction(enter);
  connect(enter, &QAction::triggered, this, [this, goTo] { goTo(steps_->currentIndex()); });
}

void PipelinePanel::showDocument() {
  const session::State &state = workbench_.document()->state;
  model_->setState(state);
  int height = 2;
  for (int row = 0; row < model_->rowCount(); ++row)
    height += steps_->sizeHintForRow(row);
  // A long history scrolls by itself, and leaves the recipe in reach.
  steps_->setMinimumHeight(std::min(height, 350));
  steps_->setMaximumHeight(height);
  importOptions_->setVisible(state.isTensorFlow);
  steps_->setCurrentIndex(model_->index(model_->currentRow()));

  samples_->setText(describeSamples(state));
  samples_->setToolTip(plainToolTip(toQt(state.samples.path)));
  reference_->setText("Compared with " + toQt(state.reference.filename()));
  reference_->setToolTip(plainToolTip(toQt(state.reference)));
  reference_->setVisible(!state.reference.empty());
}

} // namespace quantlens::ui
