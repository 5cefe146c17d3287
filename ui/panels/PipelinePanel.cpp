#include "ui/panels/PipelinePanel.h"

#include "core/support/Text.h"
#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/StepModel.h"
#include "ui/panels/StepDelegate.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QListView>
#include <QPushButton>

namespace quantlens::ui {
namespace {

QPushButton *buttonFor(QAction *action, const QString &text) {
  auto *button = new QPushButton(action->icon(), text);
  bind(button, action);
  return button;
}

} // namespace

PipelinePanel::PipelinePanel(Workbench &workbench, Commands &commands, QAction *replay)
    : workbench_(workbench), model_(new StepModel), steps_(new QListView),
      importOptions_(buttonFor(commands.actions().importOptions, "Inputs and outputs…")),
      samples_(plainLabel()), recipe_(new QFormLayout), io_(new QComboBox),
      signature_(new QComboBox), perTensor_(new QCheckBox("Per-tensor weights")) {
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  addSteps(*layout, commands);

  auto *below = new QVBoxLayout;
  layout->addLayout(below);
  below->setContentsMargins(12, 8, 12, 12);
  below->setSpacing(7);
  auto *buttons = new QHBoxLayout;
  buttons->addWidget(buttonFor(replay, "Replay"));
  buttons->addWidget(buttonFor(commands.actions().runPass, "Run pass…"));
  below->addLayout(buttons);
  below->addWidget(importOptions_);
  below->addSpacing(14);
  below->addWidget(plainLabel("SAMPLES", "heading"));
  samples_->setObjectName("samplesInUse");
  samples_->setWordWrap(true);
  samples_->setMinimumWidth(1);
  below->addWidget(samples_);
  below->addWidget(buttonFor(commands.actions().samples, "Choose samples…"));
  below->addSpacing(14);
  addRecipe(*below);
  layout->addStretch();
  connect(&workbench, &Workbench::documentChanged, this, &PipelinePanel::showDocument);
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

void PipelinePanel::addRecipe(QBoxLayout &layout) {
  io_->setObjectName("ioType");
  // In the order of recipe::IoType.
  io_->addItems({"float32", "int8", "uint8"});
  io_->setToolTip("The type of the quantized model's inputs and outputs");
  signature_->setObjectName("signature");
  signature_->setToolTip("The signature that the samples feed");
  signature_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  perTensor_->setObjectName("perTensor");
  perTensor_->setToolTip("One scale for each weight tensor instead of one for each channel");
  recipe_->addRow("I/O type", io_);
  recipe_->addRow("Signature", signature_);
  recipe_->addRow(perTensor_);
  layout.addWidget(plainLabel("RECIPE", "heading"));
  layout.addLayout(recipe_);
  connect(io_, &QComboBox::activated, this, &PipelinePanel::submitRecipe);
  connect(signature_, &QComboBox::activated, this, &PipelinePanel::submitRecipe);
  connect(perTensor_, &QCheckBox::clicked, this, &PipelinePanel::submitRecipe);
}

void PipelinePanel::showDocument() {
  const session::State &state = workbench_.document()->state;
  model_->setState(state);
  int height = 2;
  for (int row = 0; row < model_->rowCount(); ++row)
    height += steps_->sizeHintForRow(row);
  steps_->setMaximumHeight(height);
  importOptions_->setVisible(state.isTensorFlow);
  steps_->setCurrentIndex(model_->index(model_->currentRow()));

  samples_->setText(state.samples.empty()
                        ? "None yet. Calibration needs typical inputs."
                        : toQt(state.samples.path.filename()) + "\n" +
                              toQt(formatCount(state.sampleContents.count, "sample")));
  samples_->setToolTip(plainToolTip(toQt(state.samples.path)));

  io_->setCurrentIndex(static_cast<int>(state.recipe.io));
  perTensor_->setChecked(state.recipe.perTensor);
  signature_->clear();
  for (const snapshot::Signature &signature : state.snapshot->signatures)
    signature_->addItem(toQt(signature.key));
  signature_->setCurrentText(toQt(state.recipe.signature));
  recipe_->setRowVisible(signature_, signature_->count() > 1);
}

void PipelinePanel::submitRecipe() {
  workbench_.setRecipe({
      .io = static_cast<recipe::IoType>(io_->currentIndex()),
      .perTensor = perTensor_->isChecked(),
      .signature = signature_->currentIndex() > 0 ? signature_->currentText().toStdString() : "",
  });
}

} // namespace quantlens::ui
