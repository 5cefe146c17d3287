#include "ui/panels/WeightsPanel.h"

#include "core/formats/samples/NpyWriter.h"
#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/models/ValueTable.h"
#include "ui/plots/HistogramPlot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>
#include <QTableView>

namespace quantlens::ui {
using namespace snapshot;

namespace {

enum Kind : uint8_t { RealKind, StoredKind };

template <typename Widget>
Widget *named(const char *name, const QString &spoken) {
  auto *widget = new Widget;
  widget->setObjectName(name);
  widget->setAccessibleName(spoken);
  return widget;
}

std::string summaryOf(const Weights &weights, const Weights::Values &values) {
  if (values.type == ElementType::String)
    return formatCount(weights.count, "string");
  std::string text = formatCount(weights.count, "value");
  if (std::cmp_less(values.nonFiniteCount, weights.count))
    text += ", " + describe(values.histogram.range);
  if (values.zeroCount > 0)
    text += "\n" + formatCount(values.zeroCount, "zero");
  if (values.nonFiniteCount > 0)
    text += "\n" + formatCount(values.nonFiniteCount, "value") + " NaN or infinite";
  return text;
}

} // namespace

WeightsPanel::WeightsPanel(Workbench &workbench, Commands &commands)
    : workbench_(workbench), commands_(commands), table_(new ValueTable(this)),
      constants_(named<QComboBox>("constants", "Constant")), note_(plainLabel({}, "faint")),
      content_(new QWidget), kind_(named<QComboBox>("valueKind", "Real or stored values")),
      summary_(plainLabel()), histogram_(new HistogramPlot(nullptr)),
      position_(named<QLineEdit>("position", "Go to a position")),
      save_(pushButton("saveValues", "Save as .npy…")), slice_(named<QSpinBox>("slice", "Slice")),
      view_(named<QTableView>("values", "Values")) {
  arrange();
  connect(&workbench, &Workbench::documentChanged, this, &WeightsPanel::listConstants);
  connect(&workbench, &Workbench::selectionChanged, this, &WeightsPanel::listConstants);
  connect(constants_, &QComboBox::activated, this, &WeightsPanel::read);
  connect(kind_, &QComboBox::activated, this, [this](int kind) {
    table_->showStored(kind == StoredKind);
    showValues();
  });
  connect(position_, &QLineEdit::textEdited, this, &WeightsPanel::goToPosition);
  connect(position_, &QLineEdit::returnPressed, this, &WeightsPanel::goToPosition);
  connect(slice_, &QSpinBox::valueChanged, this,
          [this](int slice) { table_->setSlice(slice - 1); });
}

WeightsPanel::~WeightsPanel() {
  reading_.request_stop();
}

void WeightsPanel::arrange() {
  constants_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  note_->setObjectName("weightsNote");
  note_->setWordWrap(true);
  note_->setAlignment(Qt::AlignTop);
  summary_->setObjectName("weightsSummary");
  summary_->setWordWrap(true);
  kind_->addItems({"Real", "Stored"});
  kind_->setToolTip("The numbers in the file, or the real ones that they stand for");
  histogram_->setObjectName("weightsHistogram");
  histogram_->setFixedHeight(130);
  slice_->setPrefix("Slice ");
  slice_->setMinimum(1);
  view_->setModel(table_);
  view_->setWordWrap(false);
  view_->setTabKeyNavigation(false);
  view_->setCornerButtonEnabled(false);
  view_->setSelectionMode(QTableView::SingleSelection);
  view_->setHorizontalScrollMode(QTableView::ScrollPerPixel);
  view_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  view_->verticalHeader()->setMinimumSectionSize(1);
  view_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
  for (QHeaderView *header : {view_->horizontalHeader(), view_->verticalHeader()})
    header->setHighlightSections(false);
  save_->setToolTip("Save all values of the kind that is shown");
  connect(save_, &QPushButton::clicked, this, &WeightsPanel::askWhereToSave);

  auto *choices = new QHBoxLayout;
  choices->addWidget(constants_, 1);
  choices->addWidget(kind_);
  auto *tools = new QHBoxLayout;
  tools->addWidget(position_, 1);
  tools->addWidget(save_);
  auto *column = new QVBoxLayout(content_);
  column->setContentsMargins({});
  column->addWidget(summary_);
  column->addWidget(histogram_);
  column->addLayout(tools);
  column->addWidget(slice_);
  column->addWidget(view_, 1);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins(12, 10, 8, 8);
  layout->addLayout(choices);
  layout->addWidget(note_, 1);
  layout->addWidget(content_, 1);
  content_->hide();
}

void WeightsPanel::showEvent(QShowEvent *event) {
  QWidget::showEvent(event);
  listConstants();
}

void WeightsPanel::choose(Index tensor) {
  constants_->setCurrentIndex(std::max(0, constants_->findData(tensor)));
  read();
}

void WeightsPanel::listConstants() {
  if (!isVisible() || !workbench_.document())
    return;
  // Whoever compares the biases of several ops need not choose each anew.
  const int chosen = constants_->currentIndex();
  constants_->clear();
  const Picture &picture = *workbench_.document()->picture;
  if (const std::optional<Location> location = picture.locate(workbench_.selection())) {
    const Graph &graph = picture.snapshot().graphs[location->graph];
    const std::vector<Port> &ports = graph.nodes[location->node].inputs;
    for (size_t at = 0; at < ports.size(); ++at) {
      const Index index =
          ports[at].tensor == none ? none : graph.tensors[ports[at].tensor].constant;
      if (index == none)
        continue;
      const Tensor &tensor = graph.tensors[index];
      const std::string role =
          ports[at].role.empty() ? "input " + std::to_string(at) : ports[at].role;
      constants_->addItem(
          QString("%1 · %2 [%3]")
              .arg(toQt(role), toQt(nameOf(tensor.type)), toQt(describeShape(tensor))),
          index);
    }
  }
  constants_->setCurrentIndex(chosen > 0 && chosen < constants_->count() ? chosen : 0);
  constants_->setVisible(constants_->count() > 0);
  read();
}

void WeightsPanel::read() {
  if (constants_->count() == 0) {
    reading_.request_stop();
    subject_ = {};
    showNote(workbench_.selection() == 0 ? "Select an op to see the values of its constants."
                                         : "This op reads no constant.");
    return;
  }
  const Document &document = *workbench_.document();
  const Subject subject{document.state.snapshot,
                        document.picture->locate(workbench_.selection())->graph,
                        constants_->currentData().toInt()};
  constants_->setToolTip(
      plainToolTip(constants_->currentText() + "\n" +
                   toQt(subject.snapshot->graphs[subject.graph].tensors[subject.tensor].name)));
  if (subject == subject_ && table_->weights())
    return;
  subject_ = subject;
  showNote("Reading the values…");
  workbench_.inquire(reading_, [this, subject](auto &session, const Job &job) -> Chore::Answer {
    try {
      return [this, weights = std::make_shared<const Weights>(
                        session.weights(subject.graph, subject.tensor, job))] {
        table_->setWeights(weights);
        position_->clear();
        showValues();
      };
    } catch (const Error &error) {
      return [this, cause = QString(error.what())] { showNote("No values: " + cause + "."); };
    }
  });
}

void WeightsPanel::showNote(const QString &text) {
  table_->setWeights(nullptr);
  content_->hide();
  kind_->hide();
  note_->setText(text);
  note_->show();
}

void WeightsPanel::showValues() {
  const Weights &weights = *table_->weights();
  summary_->setText(toQt(summaryOf(weights, table_->values())));
  const bool holdsNumbers = weights.stored.type != ElementType::String;
  if (holdsNumbers)
    histogram_->setValues(table_->values().histogram);
  histogram_->setVisible(holdsNumbers);
  save_->setVisible(holdsNumbers);
  view_->horizontalHeader()->setStretchLastSection(!holdsNumbers);
  kind_->setVisible(weights.real.has_value());
  position_->setPlaceholderText(
      "Go to " + QStringList(std::max<qsizetype>(1, std::ssize(weights.shape)), "0").join(","));
  const QSignalBlocker quiet(slice_);
  slice_->setMaximum(table_->sliceCount());
  slice_->setSuffix(QString(" of %L1").arg(table_->sliceCount()));
  slice_->setValue(table_->slice() + 1);
  slice_->setVisible(table_->sliceCount() > 1);
  fitColumns();
  note_->hide();
  content_->show();
}

void WeightsPanel::fitColumns() {
  const Weights::Values &values = table_->values();
  const auto [least, most] = values.histogram.range;
  const QString widest = isFloat(values.type)
                             ? "-0.0008888"
                             : QString::number(-std::max({-least, most, 888.0}), 'f', 0);
  view_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance(widest) + 18);
}

void WeightsPanel::goToPosition() {
  const QModelIndex cell = table_->reveal(position_->text());
  slice_->setValue(table_->slice() + 1);
  view_->setCurrentIndex(cell);
  view_->scrollTo(cell, QTableView::PositionAtCenter);
}

void WeightsPanel::askWhereToSave() {
  static const QRegularExpression unfit("[^A-Za-z0-9]+");
  const std::shared_ptr<const Weights> weights = table_->weights();
  const Weights::Values *values = &table_->values();
  QString stem = toQt(subject_.snapshot->graphs[subject_.graph].tensors[subject_.tensor].name);
  stem = stem.isEmpty() ? "values" : stem.left(80).replace(unfit, "_");
  if (weights->real)
    stem += values == &weights->stored ? "_stored" : "_real";
  commands_.askWhereToSave(
      "Save the values", stem, {"NumPy array (*.npy)"}, [=, this](const QString &path) {
        workbench_.perform("Saving the values", [=, this](auto &, const Job &job) {
          samples::writeNpy(toPath(path), values->type, weights->shape, values->elements, job);
          return [this, path] { Q_EMIT workbench_.noticed("Saved " + path); };
        });
      });
}

} // namespace quantlens::ui
