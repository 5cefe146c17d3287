#include "ui/SummaryBar.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/ReferenceDoubt.h"
#include "core/support/Error.h"
#include "ui/Commands.h"
#include "ui/Diagnosis.h"
#include "ui/MeasureCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/panels/ErrorText.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace quantlens::ui {
namespace {

constexpr const char *summaryLink = "summary";

/// `progress` stands in for the worst op until the layers are measured.
Markup describeErrors(const Diagnosis &diagnosis, std::optional<double> earlierSqnrDb,
                      const std::string &progress) {
  const snapshot::Comparison &comparison =
      diagnosis.errors ? diagnosis.errors->comparison() : *diagnosis.outputs;
  const Markup dot = Markup("  ·  ").faint();
  Markup text;
  if (comparison.isFromRandomInputs)
    text += Markup(" Random inputs ").filled(drawing::tint(drawing::palette::caution, 0.35)) + "  ";
  if (!snapshot::doubtAboutReference(comparison).empty())
    text += Markup(" Wrong reference? ")
                .filled(drawing::tint(drawing::palette::caution, 0.35))
                .linkedTo(summaryLink) +
            "  ";
  if (comparison.outputSqnrDb)
    text += Markup("Output SQNR").linkedTo(summaryLink) + " " +
            Markup(drawing::formatSqnr(*comparison.outputSqnrDb)).bold();
  else
    text += Markup("No output could be computed").linkedTo(summaryLink);
  if (earlierSqnrDb)
    text += Markup(" (was " + drawing::formatSqnr(*earlierSqnrDb) + ")").faint();
  if (comparison.quantizedAccuracy && comparison.referenceAccuracy)
    text += dot + "accuracy " + drawing::formatShare(*comparison.referenceAccuracy) + " → " +
            drawing::formatShare(*comparison.quantizedAccuracy);
  if (!diagnosis.errors)
    text += dot + Markup(progress).faint();
  else if (const snapshot::LayerError *worst = diagnosis.errors->worstLayer())
    text += dot + "worst op " + linkTo(*worst) + " " + heatChip(worst->worstLocalSqnrDb());
  return text;
}

} // namespace

SummaryBar::SummaryBar(Workbench &workbench, const Commands &commands,
                       const MeasureCommands &measure, const std::function<void()> &showSummary)
    : workbench_(workbench), text_(richLabel("summary")),
      quantize_(buttonFor(commands.actions().run, "Quantize", "quantize")),
      compare_(buttonFor(measure.actions().compare, "Compare with…", "compareWith")),
      samples_(buttonFor(commands.actions().samples, "Choose samples…")),
      random_(buttonFor(measure.actions().randomInputs, "Use random inputs", "measureOnRandom")),
      stop_(pushButton("stopMeasuring", "Stop")),
      retry_(pushButton("measureAgain", "Measure again")) {
  setObjectName("summaryBar");
  text_->setWordWrap(false);
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 0, 6, 0);
  layout->addWidget(text_, 1);
  for (QPushButton *button : {quantize_, samples_, random_, compare_, stop_, retry_}) {
    layout->addWidget(button);
    button->hide();
  }
  setFixedHeight(stop_->sizeHint().height() + 10);

  connect(stop_, &QPushButton::clicked, &workbench, &Workbench::stopMeasuring);
  connect(retry_, &QPushButton::clicked, &workbench, &Workbench::diagnose);
  connect(text_, &QLabel::linkActivated, this, [this, showSummary](const QString &link) {
    workbench_.select(link.toUInt());
    showSummary();
  });
  connect(&workbench, &Workbench::documentChanged, this, &SummaryBar::rememberError);
  connect(&workbench, &Workbench::diagnosisChanged, this, &SummaryBar::refresh);
  connect(&workbench, &Workbench::choreProgressed, this,
          [this](const QString &activity, size_t done, size_t total) {
            if (workbench_.diagnosis().isMeasuring && total > 0)
              showText(formatted("{0}… {1}%", activity.toStdString(), 100 * done / total));
          });
}

void SummaryBar::rememberError(const Document *previous) {
  const Document &document = *workbench_.document();
  if (!previous || document.isSamePlaceAs(*previous))
    return;
  const session::State &before = previous->state;
  const session::State &now = document.state;
  const bool isEdited = std::tie(before.undoTitle, before.redoTitle, before.recipe) !=
                        std::tie(now.undoTitle, now.redoTitle, now.recipe);
  const bool isSameTest = previous->opening == document.opening && before.samples == now.samples &&
                          before.reference == now.reference &&
                          before.recipe.signature == now.recipe.signature;
  earlierSqnrDb_ = isEdited && isSameTest ? sqnrDb_ : std::nullopt;
}

void SummaryBar::showText(const std::string &progress) {
  const Diagnosis &diagnosis = workbench_.diagnosis();
  const Markup text =
      diagnosis.outputs ? describeErrors(diagnosis, earlierSqnrDb_, progress) : Markup(progress);
  text_->setText(toQt(text.unbroken().html()));
}

void SummaryBar::refresh() {
  const Document &document = *workbench_.document();
  const session::State &state = document.state;
  const Diagnosis &diagnosis = workbench_.diagnosis();
  sqnrDb_ = diagnosis.outputs ? diagnosis.outputs->outputSqnrDb : std::nullopt;
  showText(whyNotMeasured(document, diagnosis));
  text_->setToolTip(plainToolTip(toQt(diagnosis.measureFault)));

  const bool isFloat = !state.inside && !document.canBeMeasured();
  const bool lacksSamples = document.canBeMeasured() && state.samples.empty();
  const bool isAgainstTwin = diagnosis.errors && diagnosis.errors->comparison().isAgainstTwin;
  quantize_->setVisible(isFloat && state.current + 1 < state.steps.size());
  compare_->setVisible((isFloat && state.current == 0) || isAgainstTwin);
  samples_->setVisible(lacksSamples);
  random_->setVisible(lacksSamples);
  stop_->setVisible(diagnosis.isMeasuring);
  retry_->setVisible(!diagnosis.measureFault.empty());
}

} // namespace quantlens::ui
