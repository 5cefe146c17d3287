#include "ui/TuneDialog.h"

#include "core/drawing/Canvas.h"
#include "core/drawing/Heat.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/panels/PageWriter.h"
#include "ui/plots/CostPlot.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QRadioButton>
#include <QScreen>
#include <QSpinBox>

namespace quantlens::ui {

using drawing::formatSqnr;
using snapshot::Tuning;

namespace {

std::string describeResult(const Tuning &tuning) {
  PageWriter out;
  Markup summary =
      Markup(formatSqnr(tuning.startSqnrDb) + " → " + formatSqnr(tuning.sqnrDb)).bold();
  summary += " of output SQNR, with " + drawing::formatShare(tuning.int8MacShare) +
             " of the multiply-accumulates in int8.";
  if (tuning.accuracyDrop)
    summary +=
        formatted(" Accuracy is {0:F1} points {1} the float model's.",
                  std::abs(*tuning.accuracyDrop), *tuning.accuracyDrop < 0 ? "above" : "below");
  if (tuning.wasCancelled)
    summary += " Stopped early; this is the best model so far.";
  else if (!tuning.isGoalMet)
    summary += " The goal was not reached; this is the best model found.";
  if (tuning.isFromRandomInputs)
    summary += Markup(" Tuned and measured on random inputs.").bold();
  const bool isWhole = tuning.isGoalMet && !tuning.wasCancelled && !tuning.isFromRandomInputs &&
                       tuning.damage.empty();
  if (!tuning.damage.empty())
    out.note(tuning.damage, drawing::palette::removed, 0, true);
  out.note(summary, isWhole ? drawing::palette::added : drawing::palette::caution, 0, true);
  out.heading("Stages, on " + formatCount(tuning.heldOutSampleCount, "held-out sample"));
  std::vector<std::vector<Markup>> rows{{"as calibrated", formatSqnr(tuning.startSqnrDb), "start"}};
  for (const Tuning::Stage &stage : tuning.stages)
    rows.push_back({stage.title, formatSqnr(stage.sqnrDb),
                    stage.wasKept ? Markup("kept").coloured(drawing::palette::added)
                                  : Markup("dropped").faint()});
  out.table(rows);
  if (tuning.outputs.size() > 1) {
    constexpr size_t mostListed = 4;
    std::vector<Tuning::Output> outputs = tuning.outputs;
    std::ranges::sort(outputs, {}, &Tuning::Output::sqnrDb);
    outputs.resize(std::min(outputs.size(), mostListed));
    out.heading("Outputs, the worst first");
    for (const Tuning::Output &output : outputs)
      out.row(drawing::elided(output.name, {}, 160),
              formatSqnr(output.startSqnrDb) + " → " + formatSqnr(output.sqnrDb));
  }
  return out.finish();
}

} // namespace

TuneDialog::TuneDialog(Workbench &workbench, QWidget *parent)
    : QDialog(parent), workbench_(workbench), goals_(makeGoals()), status_(plainLabel({}, "faint")),
      progress_(new QProgressBar), result_(richLabel("tuningResult")), plot_(new CostPlot),
      start_(new QPushButton("Tune")), close_(new QPushButton) {
  setWindowTitle("Tune");
  status_->setObjectName("tuningStatus");
  status_->setWordWrap(true);
  progress_->setTextVisible(false);
  progress_->setFixedHeight(8);
  plot_->setMinimumHeight(190);
  start_->setObjectName("startTuning");
  start_->setDefault(true);
  close_->setObjectName("closeTuning");
  QLabel *purpose = plainLabel("Tuning chooses ranges, balances channels and rounds weights by the "
                               "error that they cause at the outputs. With a goal, it then widens "
                               "the cheapest regions to int16 or float until the goal holds.");
  purpose->setWordWrap(true);
  purpose->setFixedWidth(520);
  auto *buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(start_);
  buttons->addWidget(close_);
  auto *layout = new QVBoxLayout(this);
  layout->setSizeConstraint(QLayout::SetFixedSize);
  layout->setContentsMargins(18, 16, 18, 14);
  layout->setSpacing(10);
  for (QWidget *part : QWidgetList{purpose, goals_, result_, plot_, status_, progress_})
    layout->addWidget(part);
  layout->addLayout(buttons);

  connect(start_, &QPushButton::clicked, this, &TuneDialog::start);
  connect(close_, &QPushButton::clicked, this, &TuneDialog::reject);
  connect(&workbench, &Workbench::progressed, this,
          [this](const QString &activity, size_t done, size_t total) {
            status_->setText(activity + "…");
            showProgress(*progress_, done, total);
          });
  connect(&workbench, &Workbench::failed, this, [this](const QString &message) {
    isTuning_ = false;
    status_->setText(message);
    hasFailed_ = true;
  });
  connect(&workbench, &Workbench::busyChanged, this, [this](bool isBusy) {
    isTuning_ = isTuning_ && isBusy;
    showState();
  });
  showState();
}

QWidget *TuneDialog::makeGoals() {
  auto *goals = new QWidget;
  auto *grid = new QGridLayout(goals);
  grid->setContentsMargins({});
  grid->setColumnStretch(2, 1);
  auto *best = new QRadioButton("The most accurate model that is all int8");
  best->setChecked(true);
  grid->addWidget(best, 0, 0, 1, 3);
  const auto add = [&](const char *name, const QString &text, double value, const QString &unit) {
    auto *choice = new QRadioButton(text);
    choice->setObjectName(name);
    auto *amount = new QDoubleSpinBox;
    amount->setObjectName(name);
    amount->setAccessibleName(text);
    amount->setDecimals(1);
    amount->setValue(value);
    amount->setSuffix(unit);
    amount->setEnabled(false);
    connect(choice, &QRadioButton::toggled, amount, &QWidget::setEnabled);
    const int row = grid->rowCount();
    grid->addWidget(choice, row, 0);
    grid->addWidget(amount, row, 1);
    return std::pair(choice, amount);
  };
  std::tie(bySqnr_, sqnr_) = add("goalSqnr", "The cheapest with an output SQNR of", 30, " dB");
  std::tie(byAccuracy_, drop_) =
      add("goalAccuracy", "The cheapest whose accuracy drops at most", 1, " points");
  byAccuracy_->setToolTip("Needs samples with labels");
  return goals;
}

void TuneDialog::start() {
  goal_ = {};
  if (bySqnr_->isChecked())
    goal_.sqnrDb = sqnr_->value();
  if (byAccuracy_->isChecked())
    goal_.maxAccuracyDrop = drop_->value();
  isTuning_ = true;
  hasFailed_ = false;
  workbench_.tune(goal_);
  showState();
}

void TuneDialog::reject() {
  if (isTuning_)
    workbench_.cancel();
  else
    QDialog::reject();
}

void TuneDialog::resizeEvent(QResizeEvent *event) {
  QDialog::resizeEvent(event);
  // The result makes it much taller, and must not push its buttons off the screen.
  if (isVisible() && geometry().bottom() > screen()->availableGeometry().bottom())
    move(x(), std::max(0, screen()->availableGeometry().center().y() - height() / 2));
}

void TuneDialog::showState() {
  const session::State &state = workbench_.document()->state;
  goals_->setEnabled(!isTuning_);
  byAccuracy_->setEnabled(state.sampleContents.hasLabels);
  start_->setEnabled(!isTuning_);
  close_->setText(isTuning_ ? "Stop and keep the best" : "Close");
  progress_->setVisible(isTuning_);
  status_->setVisible(isTuning_ || hasFailed_);
  setRole(*status_, hasFailed_ ? "fault" : "faint");
  showResult(isTuning_ || hasFailed_ ? nullptr : state.tuning.get());
}

void TuneDialog::showResult(const Tuning *tuning) {
  result_->setVisible(tuning != nullptr);
  plot_->setVisible(tuning && tuning->curve.size() > 1);
  if (!tuning)
    return;
  result_->setText(toQt(describeResult(*tuning)));
  plot_->setCurve(tuning->curve, goal_.sqnrDb);
}

} // namespace quantlens::ui
