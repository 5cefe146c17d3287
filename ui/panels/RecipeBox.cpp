#include "ui/panels/RecipeBox.h"

#include "core/recipe/Names.h"
#include "core/recipe/Rules.h"
#include "ui/RepairCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QListView>
#include <QSpinBox>
#include <QStringListModel>

namespace quantlens::ui {

using namespace recipe;

namespace {

class RuleList : public QStringListModel {
public:
  using QStringListModel::QStringListModel;

  QVariant data(const QModelIndex &index, int role) const override {
    if (role == Qt::ToolTipRole)
      return plainToolTip(index.data().toString());
    return QStringListModel::data(index, role);
  }
};

QStringList wordsFor(Choice auto kind) {
  QStringList words;
  for (const std::string_view name : namesOfKind(kind))
    words.append(toQt(name));
  return words;
}

} // namespace

RecipeBox::RecipeBox(Workbench &workbench, const RepairCommands &repair)
    : workbench_(workbench), repair_(repair),
      note_(plainLabel("The file came quantized. Your edits of it are listed here.", "faint")),
      form_(new QFormLayout), percentile_(new QDoubleSpinBox),
      perTensor_(new QCheckBox("Per-tensor weights")), ruleBox_(new QWidget),
      ruleHeading_(plainLabel({}, "heading")), ruleTexts_(new RuleList(this)),
      rules_(new QListView), remove_(linkButton("removeRules", "Remove")) {
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  QAbstractButton *load = linkButton("loadRecipe", "Load…");
  QAbstractButton *save = linkButton("saveRecipe", "Save…");
  bind(load, repair.actions().loadRecipe);
  bind(save, repair.actions().saveRecipe);
  layout->addLayout(headingRow(plainLabel("RECIPE", "heading"), {load, save}));
  note_->setWordWrap(true);
  layout->addWidget(note_);
  layout->addLayout(form_);

  mode_ = addChoice("mode", "Mode", "What is quantized, and to which types", wordsFor(Mode()));
  weightBits_ =
      addChoice("weightBits", "Weights", "The width of the weights", {"8 bits", "4 bits"});
  io_ = addChoice("ioType", "I/O type", "The type of the quantized model's inputs and outputs", {});
  ranges_ = addChoice("ranges", "Ranges", "How calibration turns the values seen into a range",
                      wordsFor(RangeMethod()));
  percentile_->setObjectName("percentile");
  percentile_->setToolTip("The share of a tensor's values that its range must hold");
  percentile_->setDecimals(3);
  percentile_->setRange(90, 100);
  percentile_->setSingleStep(0.01);
  percentile_->setSuffix("%");
  percentile_->setKeyboardTracking(false);
  form_->addRow("Keep", percentile_);
  signature_ = addChoice("signature", "Signature", "The signature that the samples feed", {});
  perTensor_->setObjectName("perTensor");
  perTensor_->setToolTip("One scale for each weight tensor instead of one for each channel");
  form_->addRow(perTensor_);

  rules_->setObjectName("rules");
  rules_->setAccessibleName("Rules");
  rules_->setModel(ruleTexts_);
  rules_->setEditTriggers(QListView::NoEditTriggers);
  rules_->setUniformItemSizes(true);
  rules_->setSelectionMode(QListView::ExtendedSelection);
  rules_->setTextElideMode(Qt::ElideMiddle);
  rules_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto *ruleLayout = new QVBoxLayout(ruleBox_);
  ruleLayout->setContentsMargins(0, 4, 0, 0);
  ruleLayout->setSpacing(2);
  ruleLayout->addLayout(headingRow(ruleHeading_, {remove_}));
  ruleLayout->addWidget(rules_);
  layout->addWidget(ruleBox_);
  auto *removeKey = new QAction(rules_);
  removeKey->setShortcut(QKeySequence::Delete);
  removeKey->setShortcutContext(Qt::WidgetShortcut);
  rules_->addAction(removeKey);

  connect(percentile_, &QDoubleSpinBox::valueChanged, this, &RecipeBox::submit);
  connect(perTensor_, &QCheckBox::clicked, this, &RecipeBox::submit);
  connect(removeKey, &QAction::triggered, this, &RecipeBox::removeRules);
  connect(remove_, &QAbstractButton::clicked, this, &RecipeBox::removeRules);
  connect(rules_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this] { remove_->setEnabled(rules_->selectionModel()->hasSelection()); });
  // A change starts from the shown recipe, which lacks an edit that is under way.
  connect(&workbench, &Workbench::busyChanged, this,
          [this] { setEnabled(!workbench_.unfinishedWork()); });
  connect(&workbench, &Workbench::documentChanged, this, &RecipeBox::showRecipe);
}

QComboBox *RecipeBox::addChoice(const char *name, const QString &label, const QString &hint,
                                const QStringList &items) {
  auto *choice = new QComboBox;
  choice->setObjectName(name);
  choice->setToolTip(hint);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choice->addItems(items);
  form_->addRow(label, choice);
  connect(choice, &QComboBox::activated, this, &RecipeBox::submit);
  return choice;
}

void RecipeBox::showRecipe() {
  const Document &document = *workbench_.document();
  const Recipe &recipe = document.state.recipe;
  mode_->setCurrentIndex(static_cast<int>(recipe.mode));
  weightBits_->setCurrentIndex(recipe.weightBits == 8 ? 0 : 1);
  io_->clear();
  for (const IoType type : ioTypesOf(recipe.mode))
    io_->addItem(toQt(nameOf(type)), static_cast<int>(type));
  io_->setCurrentIndex(io_->findData(static_cast<int>(recipe.io)));
  ranges_->setCurrentIndex(static_cast<int>(recipe.ranges));
  const QSignalBlocker quiet(percentile_);
  percentile_->setValue(recipe.percentile);
  perTensor_->setChecked(recipe.perTensor);
  signature_->clear();
  for (const snapshot::Signature &signature : document.state.snapshot->signatures)
    signature_->addItem(toQt(signature.key));
  signature_->setCurrentText(toQt(recipe.signature));

  // A file that came quantized has had these chosen for it.
  const bool isOurs = !document.cameQuantized;
  const bool calibrates = isOurs && needsSamples(recipe.mode);
  const bool roundsWeights = isOurs && recipe.mode != Mode::Fp16;
  form_->setRowVisible(mode_, isOurs);
  form_->setRowVisible(weightBits_, roundsWeights);
  form_->setRowVisible(io_, calibrates);
  form_->setRowVisible(ranges_, calibrates);
  form_->setRowVisible(percentile_, calibrates && recipe.ranges == RangeMethod::Percentile);
  form_->setRowVisible(signature_, signature_->count() > 1);
  form_->setRowVisible(perTensor_, roundsWeights);
  note_->setVisible(!isOurs && recipe.rules.empty() && recipe.repairs.empty());

  QStringList texts;
  for (const Rule &rule : recipe.rules)
    texts.append(toQt(describe(rule)));
  for (const Repair &repair : recipe.repairs)
    texts.append(toQt(describe(repair)));
  ruleTexts_->setStringList(texts);
  constexpr int mostRows = 5;
  rules_->setFixedHeight(std::min(mostRows, ruleTexts_->rowCount()) * rules_->sizeHintForRow(0) +
                         6);
  ruleHeading_->setText(QString("RULES (%L1)").arg(ruleTexts_->rowCount()));
  ruleBox_->setVisible(ruleTexts_->rowCount() > 0);
  remove_->setEnabled(false);
}

void RecipeBox::submit() {
  Recipe recipe = workbench_.document()->state.recipe;
  recipe.mode = static_cast<Mode>(mode_->currentIndex());
  recipe.weightBits = weightBits_->currentIndex() == 0 ? 8 : 4;
  recipe.io = static_cast<IoType>(io_->currentData().toInt());
  recipe.ranges = static_cast<RangeMethod>(ranges_->currentIndex());
  if (sender() == percentile_)
    recipe.percentile = percentile_->value();
  recipe.perTensor = perTensor_->isChecked();
  if (sender() == signature_)
    recipe.signature =
        signature_->currentIndex() > 0 ? signature_->currentText().toStdString() : "";
  // A choice that the new mode lacks goes back to its default.
  if (std::ranges::count(ioTypesOf(recipe.mode), recipe.io) == 0)
    recipe.io = IoType::Float;
  if (!needsSamples(recipe.mode))
    recipe.ranges = RangeMethod::MinMax;
  if (recipe.mode == Mode::Fp16) {
    recipe.weightBits = 8;
    recipe.perTensor = false;
  }
  // The user may yet decline this change.
  if (recipe.signature != workbench_.document()->state.recipe.signature)
    showRecipe();
  repair_.changeRecipe(recipe);
}

void RecipeBox::removeRules() {
  const Recipe &shown = workbench_.document()->state.recipe;
  Recipe recipe = shown;
  recipe.rules.clear();
  recipe.repairs.clear();
  int row = 0;
  for (const Rule &rule : shown.rules)
    if (!rules_->selectionModel()->isRowSelected(row++))
      recipe.rules.push_back(rule);
  for (const Repair &repair : shown.repairs)
    if (!rules_->selectionModel()->isRowSelected(row++))
      recipe.repairs.push_back(repair);
  if (recipe != shown)
    workbench_.setRecipe(recipe);
}

} // namespace quantlens::ui
