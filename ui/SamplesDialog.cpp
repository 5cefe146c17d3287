#include "ui/SamplesDialog.h"

#include "core/formats/samples/Normalisation.h"
#include "core/formats/samples/RandomSamples.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "images/QtImageDecoder.h"
#include "ui/SamplePreview.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QThreadPool>

namespace quantlens::ui {
using namespace samples;

namespace {

/// In the list of normalisations, the presets come after this one, and "Custom" after them.
constexpr int automatic = 0;

template <typename Widget>
Widget *named(const char *name, Widget *widget) {
  widget->setObjectName(name);
  return widget;
}

QLabel *wrappingLabel(const char *name, const char *role) {
  QLabel *label = named(name, plainLabel({}, role));
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

/// "'image' (float32, 1x224x224x3)".
QString describeInputs(const std::vector<Input> &inputs) {
  constexpr size_t mostListed = 3;
  QStringList parts;
  for (const Input &input : std::span(inputs).first(std::min(inputs.size(), mostListed)))
    parts += toQt(formatted("'{0}' ({1}, {2})", printable(input.names.back()), nameOf(input.type),
                            input.shape ? formatShape(*input.shape) : "any shape"));
  if (inputs.size() > mostListed)
    parts += QString("and %1 more").arg(inputs.size() - mostListed);
  return parts.isEmpty() ? "no inputs" : parts.join(", ");
}

} // namespace

SamplesDialog::SamplesDialog(std::vector<SignatureInputs> signatures, const Source &initial,
                             QString folder, QWidget *parent)
    : QDialog(parent), signatures_(std::move(signatures)), folder_(std::move(folder)),
      files_(named("useFiles", new QRadioButton("&Typical inputs"))),
      random_(named("useRandom", new QRadioButton("&Random inputs"))),
      randomCount_(named("randomCount", new QSpinBox)),
      preset_(named("normalisation", new QComboBox)), mean_(named("mean", new QLineEdit)),
      deviation_(named("deviation", new QLineEdit)), bgr_(named("bgr", new QCheckBox("B&GR"))),
      headline_(wrappingLabel("samplesHeadline", "strong")),
      pictures_(named("samplePictures", new QWidget)),
      facts_(wrappingLabel("samplesFacts", "faint")),
      fault_(wrappingLabel("samplesFault", "fault")) {
  setWindowTitle("Samples");
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  use_ = named("useSamples", buttons->addButton("Use these samples", QDialogButtonBox::AcceptRole));
  QLabel *wanted = wrappingLabel("samplesWanted", "faint");
  wanted->setText("The model takes " + describeInputs(signatures_.front().inputs) + ".");

  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins(18, 16, 18, 14);
  layout->setSpacing(8);
  layout->addWidget(wanted);
  layout->addLayout(makeSources(initial));
  layout->addWidget(makeNormalisation(initial.normalisation));
  layout->addSpacing(8);
  layout->addWidget(plainLabel("WHAT THE MODEL GETS", "heading"));
  layout->addWidget(makePreview(), 1);
  layout->addSpacing(4);
  layout->addWidget(buttons);
  use_->setDefault(true);
  use_->setMinimumWidth(use_->sizeHint().width() + 20);
  resize(760, std::max(590, sizeHint().height()));
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  delay_.setSingleShot(true);
  delay_.setInterval(120);
  connect(&delay_, &QTimer::timeout, this, &SamplesDialog::startPreview);
  requestPreview();
}

SamplesDialog::~SamplesDialog() {
  previewStop_.request_stop();
}

QLayout *SamplesDialog::makeSources(const Source &initial) {
  constexpr int indent = 22;
  auto *rows = new QWidget;
  auto *grid = new QGridLayout(rows);
  grid->setContentsMargins(indent, 0, 0, 0);
  grid->setColumnStretch(1, 1);
  for (const auto [index, signature] : llvm::enumerate(signatures_)) {
    const auto own = initial.bySignature.find(signature.key);
    addPathRow(*grid, index,
               own != initial.bySignature.end() ? own->second
               : index == 0                     ? initial.path
                                                : "");
  }
  constexpr size_t mostRows = 4;
  if (signatures_.size() > mostRows) {
    auto *scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setFixedHeight(
        static_cast<int>(rows->sizeHint().height() * mostRows / signatures_.size()));
    scroller->setWidget(std::exchange(rows, scroller));
  }

  randomCount_->setRange(1, 1'000'000);
  randomCount_->setValue(
      static_cast<int>(initial.isRandom() ? initial.randomCount : usualRandomCount));
  randomCount_->setAccessibleName("Number of random inputs");
  (initial.isRandom() ? random_ : files_)->setChecked(true);
  const auto followChoice = [this, rows] {
    rows->setEnabled(files_->isChecked());
    randomCount_->setEnabled(!files_->isChecked());
  };
  followChoice();
  connect(files_, &QRadioButton::toggled, this, followChoice);
  connect(files_, &QRadioButton::toggled, this, &SamplesDialog::requestPreview);
  connect(randomCount_, &QSpinBox::valueChanged, this, &SamplesDialog::requestPreview);

  auto *randomRow = new QHBoxLayout;
  randomRow->addWidget(random_);
  randomRow->addWidget(randomCount_);
  randomRow->addWidget(plainLabel("Only for a first look. Every result will say so.", "faint"), 1);
  auto *layout = new QVBoxLayout;
  layout->addWidget(files_);
  layout->addWidget(rows);
  layout->addLayout(randomRow);
  return layout;
}

void SamplesDialog::addPathRow(QGridLayout &grid, size_t signature,
                               const std::filesystem::path &path) {
  const int row = static_cast<int>(signature);
  const QString key = toQt(printable(signatures_[signature].key));
  QLineEdit *field = paths_.emplace_back(new QLineEdit(toQt(path)));
  field->setObjectName(QString("samplesPath%1").arg(row));
  field->setAccessibleName("Samples " + key);
  field->setToolTip(plainToolTip("For " + describeInputs(signatures_[signature].inputs)));
  field->setPlaceholderText(row == 0
                                ? "A .npy or .npz file, or a folder of images, .npy or .bin files"
                                : "The same, if they fit");
  // Half a path may be a huge folder, so it is read only once it is whole.
  connect(field, &QLineEdit::editingFinished, this, &SamplesDialog::requestPreview);
  connect(field, &QLineEdit::textEdited, use_, [this] { use_->setEnabled(true); });
  if (signatures_.size() > 1)
    grid.addWidget(plainLabel(fontMetrics().elidedText(key.isEmpty() ? "First graph" : key,
                                                       Qt::ElideMiddle, 140)),
                   row, 0);
  grid.addWidget(field, row, 1);
  for (const bool wantsFolder : {false, true}) {
    auto *button = new QPushButton(wantsFolder ? "Folder…" : "File…");
    button->setObjectName(QString(wantsFolder ? "samplesFolder%1" : "samplesFile%1").arg(row));
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [=, this] { browse(field, wantsFolder); });
    grid.addWidget(button, row, wantsFolder ? 3 : 2);
  }
}

void SamplesDialog::browse(QLineEdit *path, bool wantsFolder) {
  auto *dialog =
      new QFileDialog(this, wantsFolder ? "Choose a folder of samples" : "Choose samples",
                      path->text().isEmpty() ? folder_ : QFileInfo(path->text()).path());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(wantsFolder ? QFileDialog::Directory : QFileDialog::ExistingFile);
  if (!wantsFolder)
    dialog->setNameFilters({"Samples (*.npz *.npy *.bin *.raw)", "All files (*)"});
  connect(dialog, &QFileDialog::fileSelected, this, [=, this](const QString &chosen) {
    path->setText(chosen);
    // Arrays are usually prepared already.
    if (!wantsFolder && paths_.size() == 1)
      preset_->setCurrentIndex(automatic);
    requestPreview();
  });
  dialog->open();
}

QWidget *SamplesDialog::makeNormalisation(const std::optional<Normalisation> &initial) {
  const std::span<const NormalisationPreset> presets = normalisationPresets();
  preset_->setAccessibleName("Normalisation");
  preset_->addItem("None, or as the model states");
  for (const NormalisationPreset &preset : presets)
    preset_->addItem(toQt(preset.title));
  preset_->addItem("Custom");
  if (initial) {
    const auto same = std::ranges::find(presets, *initial, &NormalisationPreset::normalisation);
    preset_->setCurrentIndex(static_cast<int>(same - presets.begin()) + 1);
    showNumbers(*initial);
  }
  connect(preset_, &QComboBox::currentIndexChanged, this, [this, presets](int index) {
    if (index == automatic) {
      mean_->clear();
      deviation_->clear();
      bgr_->setChecked(false);
    } else if (index <= std::ssize(presets)) {
      showNumbers(presets[index - 1].normalisation);
    }
    requestPreview();
  });
  const auto customise = [this] {
    preset_->setCurrentIndex(preset_->count() - 1);
    requestPreview();
  };
  connect(mean_, &QLineEdit::textEdited, this, customise);
  connect(deviation_, &QLineEdit::textEdited, this, customise);
  connect(bgr_, &QCheckBox::clicked, this, customise);
  mean_->setPlaceholderText("mean");
  mean_->setAccessibleName("Mean");
  deviation_->setPlaceholderText("standard deviation");
  deviation_->setAccessibleName("Standard deviation");
  for (QLineEdit *field : {mean_, deviation_})
    field->setToolTip("For pixels of 0 to 255: one number, or one for each of three channels");
  bgr_->setToolTip("The model takes blue first, as OpenCV reads images");

  auto *row = new QHBoxLayout;
  row->setSpacing(5);
  row->addWidget(preset_);
  row->addSpacing(10);
  row->addWidget(plainLabel("(pixel −"));
  row->addWidget(mean_, 1);
  row->addWidget(plainLabel(") /"));
  row->addWidget(deviation_, 1);
  row->addSpacing(6);
  row->addWidget(bgr_);
  auto *section = new QWidget;
  auto *layout = new QVBoxLayout(section);
  layout->setContentsMargins(0, 8, 0, 0);
  layout->addWidget(plainLabel("NORMALISATION OF PIXELS", "heading"));
  layout->addLayout(row);
  return section;
}

void SamplesDialog::showNumbers(const Normalisation &normalisation) {
  mean_->setText(toQt(formatChannels(normalisation.mean)));
  deviation_->setText(toQt(formatChannels(normalisation.deviation)));
  bgr_->setChecked(normalisation.isBgr);
}

QWidget *SamplesDialog::makePreview() {
  auto *grid = new QGridLayout(pictures_);
  grid->setContentsMargins(0, 2, 0, 2);
  grid->setHorizontalSpacing(12);
  grid->setVerticalSpacing(3);
  for (int column = 0; std::cmp_less(column, previewedSamples); ++column) {
    const Slot slot = slots_.emplace_back(Slot{new QLabel, plainLabel({}, "faint")});
    for (QLabel *label : {slot.picture, slot.caption}) {
      label->setFixedWidth(previewSide);
      label->setAlignment(Qt::AlignCenter);
    }
    grid->addWidget(slot.picture, 0, column);
    grid->addWidget(slot.caption, 1, column);
  }
  grid->setColumnStretch(previewedSamples, 1);
  pictures_->hide();

  auto *page = new QWidget;
  auto *layout = new QVBoxLayout(page);
  layout->setContentsMargins(14, 12, 14, 12);
  layout->setSpacing(8);
  for (QWidget *part : std::initializer_list<QWidget *>{headline_, fault_, pictures_, facts_})
    layout->addWidget(part);
  layout->addStretch();
  auto *scroller = named("samplesPreview", new QScrollArea);
  scroller->setWidgetResizable(true);
  scroller->setWidget(page);
  scroller->setMinimumHeight(120);
  return scroller;
}

Source SamplesDialog::source() const {
  Source chosen{.imageDecoder = images::decoder()};
  if (preset_->currentIndex() != automatic)
    chosen.normalisation = parseNormalisation(mean_->text().toStdString(),
                                              deviation_->text().toStdString(), bgr_->isChecked());
  if (random_->isChecked()) {
    chosen.randomCount = randomCount_->value();
    return chosen;
  }
  for (const auto [signature, field] : llvm::zip_equal(signatures_, paths_))
    if (!field->text().isEmpty())
      (field == paths_.front() ? chosen.path : chosen.bySignature[signature.key]) =
          toPath(field->text());
  return chosen;
}

void SamplesDialog::requestPreview() {
  std::exchange(previewStop_, {}).request_stop();
  isPreviewing_ = true;
  delay_.start();
}

void SamplesDialog::startPreview() {
  Source chosen;
  try {
    chosen = source();
  } catch (const Error &error) {
    return showPreview({.fault = error.what()});
  }
  if (chosen.empty()) {
    showPreview({.headline = "No samples are chosen yet",
                 .facts = {"Calibration needs some dozens of inputs like those that the model will "
                           "meet. With labels, accuracy is measured too: put them in an array 'y', "
                           "or sort images into one folder for each class."}});
    use_->setEnabled(false);
    return;
  }
  headline_->setText("Reading…");
  headline_->show();
  // The task outlives a dialog that is closed, which must not wait for a slow disk.
  QThreadPool::globalInstance()->start([dialog = QPointer(this), signatures = signatures_, chosen,
                                        job = Job(previewStop_.get_token(), nullptr)] {
    try {
      QMetaObject::invokeMethod(qApp, [=, preview = previewSamples(chosen, signatures, job)] {
        if (dialog && !job.isCancelled())
          dialog->showPreview(preview);
      });
    } catch (const Cancelled &) {
      return;
    }
  });
}

void SamplesDialog::showPreview(const SamplePreview &preview) {
  isPreviewing_ = false;
  for (const auto &[label, text] : {std::pair(headline_, preview.headline),
                                    {fault_, preview.fault},
                                    {facts_, preview.facts.join('\n')}}) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
  }
  pictures_->setVisible(!preview.pictures.empty());
  for (const auto [index, slot] : llvm::enumerate(slots_)) {
    const auto shown =
        index < preview.pictures.size() ? preview.pictures[index] : SamplePreview::Picture();
    slot.picture->setPixmap(QPixmap::fromImage(shown.image));
    slot.picture->setToolTip(plainToolTip(shown.name));
    QStringList lines{
        fontMetrics().elidedText(shown.name.section('/', -1), Qt::ElideMiddle, previewSide),
        shown.label};
    lines.removeAll(QString());
    slot.caption->setText(lines.join('\n'));
  }
  use_->setEnabled(preview.fault.isEmpty());
}

void SamplesDialog::accept() {
  try {
    if (!source().empty())
      QDialog::accept();
  } catch (const Error &error) {
    showPreview({.fault = error.what()});
  }
}

} // namespace quantlens::ui
