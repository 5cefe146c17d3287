#include "ui/panels/ErrorInspector.h"

#include "core/report/Wording.h"
#include "core/support/Text.h"
#include "ui/Diagnosis.h"
#include "ui/RepairCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/panels/ErrorText.h"
#include "ui/plots/ChannelPlot.h"
#include "ui/plots/HistogramPlot.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>

#include <cmath>

namespace quantlens::ui {

using namespace snapshot;

ErrorInspector::ErrorInspector(Workbench &workbench, RepairCommands &repair)
    : workbench_(workbench), repair_(repair), text_(richLabel("errorText")), plots_(new QWidget),
      histogram_(new HistogramPlot([this](quant::Range range) { repair_.setRange(node_, range); })),
      low_(new QLineEdit), high_(new QLineEdit), rangeEditor_(makeRangeEditor()),
      channels_(new ChannelPlot("Channels")), weights_(richLabel("weightText")),
      weightChannels_(new ChannelPlot("Weight channels")) {
  setObjectName("errorInspector");
  auto *below = new QVBoxLayout(plots_);
  below->setContentsMargins({});
  for (QWidget *part : QWidgetList{histogram_, rangeEditor_, channels_, weights_, weightChannels_})
    below->addWidget(part);
  histogram_->setFixedHeight(150);
  channels_->setFixedHeight(130);
  weightChannels_->setFixedHeight(130);
  QBoxLayout *layout = scrollingColumn(*this);
  layout->setContentsMargins(12, 10, 8, 10);
  layout->addWidget(text_);
  layout->addWidget(plots_);
  layout->addStretch();

  connect(text_, &QLabel::linkActivated, this,
          [this](const QString &link) { workbench_.select(link.toUInt()); });
  connect(&workbench, &Workbench::selectionChanged, this, &ErrorInspector::refresh);
  connect(&workbench, &Workbench::diagnosisChanged, this, [this] {
    // Findings that come in must not take a handle out of the user's hand.
    if (const auto &errors = workbench_.diagnosis().errors; !errors || errors != shown_)
      refresh();
  });
  // An edit that fails or is cancelled leaves the range as it was.
  connect(&workbench, &Workbench::documentChanged, this, &ErrorInspector::refresh);
}

QWidget *ErrorInspector::makeRangeEditor() {
  auto *editor = new QWidget;
  editor->setToolTip("Drag a handle above, or type a number and press Enter");
  auto *layout = new QHBoxLayout(editor);
  layout->setContentsMargins(0, 0, 12, 8);
  low_->setObjectName("rangeMin");
  high_->setObjectName("rangeMax");
  for (const auto &[word, edit] : {std::pair("Clip range", low_), std::pair("to", high_)}) {
    edit->setAccessibleName(word);
    layout->addWidget(plainLabel(word, "faint"));
    layout->addWidget(edit);
    connect(edit, &QLineEdit::returnPressed, this, &ErrorInspector::submitTypedRange);
  }
  return editor;
}

void ErrorInspector::submitTypedRange() {
  const auto read = [](const QLineEdit *edit) {
    bool isNumber = false;
    const double number = edit->text().toDouble(&isNumber);
    return isNumber && std::isfinite(number) ? number : NAN;
  };
  if (const quant::Range range{read(low_), read(high_)}; range.min < range.max) {
    // Ctrl+Z is now meant for the edit, not for the typing.
    setFocus();
    repair_.setRange(node_, range);
  } else {
    Q_EMIT workbench_.failed("A range needs two numbers, the lower one first.");
  }
}

void ErrorInspector::refresh() {
  if (!workbench_.document())
    return;
  const Document &document = *workbench_.document();
  const std::vector<NodeId> &selected = workbench_.selectedNodes();
  shown_ = workbench_.diagnosis().errors;
  // After an edit, the page waits in grey for its new figures instead of collapsing.
  const bool waits =
      workbench_.diagnosis().isMeasuring && !plots_->isHidden() && node_ == workbench_.selection();
  widget()->setEnabled(!waits);
  if (waits)
    return;
  if (!shown_) {
    plots_->hide();
    text_->setText(toQt(Markup(whyNotMeasured(document, workbench_.diagnosis())).faint().html()));
    return;
  }
  const Comparison &comparison = shown_->comparison();
  std::vector<const LayerError *> layers;
  for (const NodeId node : selected) {
    const OutputError *output = shown_->outputOf(node);
    if (const LayerError *layer = shown_->layerOf(node))
      layers.push_back(layer);
    else if (output && output->layer != none)
      layers.push_back(&comparison.layers[output->layer]);
  }
  plots_->setVisible(layers.size() == 1);
  if (selected.empty())
    text_->setText(toQt(aboutComparison(comparison, document)));
  else if (layers.empty())
    text_->setText(toQt(aboutUnmeasured(*document.picture->find(selected.back()), comparison)));
  else if (layers.size() == 1)
    showLayer(*layers.front());
  else
    text_->setText(toQt(aboutLayers(layers, comparison)));
}

void ErrorInspector::showLayer(const LayerError &layer) {
  const Comparison &comparison = shown_->comparison();
  node_ = layer.node;
  text_->setText(toQt(aboutLayer(layer, comparison)));
  histogram_->setLayer(layer);
  histogram_->setVisible(!layer.referenceHistogram.shares.empty());
  const std::optional<quant::Range> clip = histogram_->clip();
  rangeEditor_->setVisible(clip.has_value());
  if (clip) {
    low_->setText(toQt(formatNumber(clip->min, 5)));
    high_->setText(toQt(formatNumber(clip->max, 5)));
  }
  channels_->setChannels(layer.channels, clip);
  channels_->setVisible(layer.channels.size() > 1);
  weights_->setText(toQt(aboutWeights(layer, comparison)));
  const WeightError *weights = report::weightsOf(layer);
  const bool hasChannels = weights && weights->channels.size() > 1;
  weightChannels_->setVisible(hasChannels && !comparison.isAgainstTwin);
  if (hasChannels)
    weightChannels_->setChannels(weights->channels, std::nullopt);
}

} // namespace quantlens::ui
