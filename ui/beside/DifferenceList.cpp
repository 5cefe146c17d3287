#include "ui/beside/DifferenceList.h"

#include "core/drawing/DifferenceMarks.h"
#include "core/drawing/Labels.h"
#include "core/drawing/Marks.h"
#include "core/support/Text.h"
#include "ui/Icons.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/beside/Beside.h"
#include "ui/graph/PainterCanvas.h"
#include "ui/models/NodeTable.h"
#include "ui/panels/TablePanel.h"

#include <llvm/ADT/STLExtras.h>

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScopedValueRollback>
#include <QTabWidget>
#include <QToolButton>

namespace quantlens::ui {

using namespace snapshot;

namespace {

/// A row for each contrast.
class DifferenceTable : public NodeTable {
public:
  DifferenceTable() : NodeTable({"Op", "Difference", "In", "Left", "Right", "Name"}) {}

  void set(std::shared_ptr<const Differences> differences, Aspects shown) {
    if (differences == differences_ && shown == shown_)
      return;
    beginResetModel();
    differences_ = std::move(differences);
    shown_ = shown;
    rows_.clear();
    for (size_t index = 0; differences_ && index < differences_->all().size(); ++index)
      for (const Contrast &contrast : differences_->all()[index].contrasts)
        if (shown[static_cast<size_t>(contrast.aspect)])
          rows_.push_back({index, &contrast});
    endResetModel();
  }

  const Difference &differenceAt(int row) const {
    return differences_->all()[rows_[row].difference];
  }

  /// The first, and the one after the last.
  std::pair<int, int> rowsOf(size_t difference) const {
    const auto found = std::ranges::equal_range(rows_, difference, {}, &Row::difference);
    return {found.begin() - rows_.begin(), found.end() - rows_.begin()};
  }

  NodeId nodeAt(int row) const override {
    const Node *node = differenceAt(row).right.node;
    return node ? node->id : 0;
  }

protected:
  size_t size() const override { return rows_.size(); }

  Cell cell(int row, int column) const override {
    const Contrast &contrast = *rows_[row].contrast;
    const Node &node = *differenceAt(row).shown().node;
    const bool isFirst = row == 0 || rows_[row - 1].difference != rows_[row].difference;
    const auto ofOp = [&](std::string text) {
      return Cell{std::move(text), isFirst ? drawing::palette::text : drawing::palette::faintText};
    };
    switch (column) {
    case 0: return ofOp(drawing::labelOf(node));
    case 1:
      return {wordFor(contrast.aspect).toStdString(),
              drawing::inkOf(drawing::colourOf(contrast.aspect))};
    case 2: return {contrast.subject};
    case 3: return {contrast.left};
    case 4: return {contrast.right};
    default: return ofOp(node.name);
    }
  }

private:
  struct Row {
    size_t difference = 0;
    const Contrast *contrast = nullptr;
  };

  std::shared_ptr<const Differences> differences_;
  Aspects shown_;
  std::vector<Row> rows_;
};

/// Its rows stand for the ops of either side.
class DifferencePanel : public TablePanel {
public:
  DifferencePanel(Beside &beside, DifferenceTable *table)
      : TablePanel(beside.right(), "Differences", table, {}), beside_(beside), table_(*table) {
    connect(this, &QTableView::clicked, this, &DifferencePanel::chooseLeft);
    // Queued, so that both sides have their selection by then.
    connect(&beside.right(), &Workbench::selectionChanged, this, &DifferencePanel::reveal,
            Qt::QueuedConnection);
  }

  void refresh() {
    const std::shared_ptr<const Differences> differences = beside_.differences();
    table_.set(differences, beside_.shownAspects());
    if (!differences)
      setEmptyText("Looking for differences…");
    else if (!differences->all().empty())
      setEmptyText("Each kind of difference is switched off above.");
    else if (beside_.saved() && beside_.saved()->file.empty() && !beside_.saved()->step)
      setEmptyText("This step changed nothing. View > Side by side also offers the float model.");
    else
      setEmptyText("The two sides are the same, but perhaps for names.");
    reveal();
  }

protected:
  void currentChanged(const QModelIndex &current, const QModelIndex &previous) override {
    TablePanel::currentChanged(current, previous);
    if (previous.isValid())
      chooseLeft(current);
  }

  void showEvent(QShowEvent *event) override {
    TablePanel::showEvent(event);
    reveal();
  }

private:
  void chooseLeft(const QModelIndex &index) {
    if (!isRevealing_ && index.isValid() && table_.nodeAt(index.row()) == 0)
      beside_.select(table_.differenceAt(index.row()));
  }

  /// All rows of the selected op.
  void reveal() {
    const std::optional<size_t> selected = beside_.selectedDifference();
    const auto [first, end] = selected ? table_.rowsOf(*selected) : std::pair(0, 0);
    if (first == end || !isVisible())
      return;
    const QScopedValueRollback revealing(isRevealing_, true);
    if (const int row = currentIndex().row(); row < first || row >= end)
      setCurrentIndex(table_.index(first, 0));
    selectionModel()->select({table_.index(first, 0), table_.index(end - 1, 0)},
                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(table_.index(end - 1, 0), EnsureVisible);
    scrollTo(table_.index(first, 0), EnsureVisible);
  }

  Beside &beside_;
  DifferenceTable &table_;
  bool isRevealing_ = false;
};

QToolButton *makeSwitch(Beside &beside, Aspect aspect) {
  constexpr std::array<const char *, aspectCount> meanings = {
      "Ops that only the left side has",
      "Ops that only the right side has",
      "Ops with another precision or type",
      "Ops with another scale or zero point",
      "Ops whose results or weights have another shape",
      "Ops with other options",
      "Ops whose constants differ by more than rounding explains",
      "Ops that read from other ops"};
  auto *button = new QToolButton;
  button->setObjectName("show-" + toQt(nameOf(aspect)));
  button->setCheckable(true);
  button->setFocusPolicy(Qt::TabFocus);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setToolTip(QString(meanings[static_cast<size_t>(aspect)]) +
                     ". Click to hide or show them.");
  button->setIcon(paintedIcon([aspect](QPainter &painter, int pixels) {
    constexpr double side = 16;
    painter.scale(pixels / side, pixels / side);
    PainterCanvas canvas(painter);
    drawing::paintBadge(canvas, {side / 2, side / 2}, drawing::signOf(aspect),
                        drawing::colourOf(aspect));
  }));
  QObject::connect(button, &QToolButton::clicked, &beside,
                   [&beside, aspect](bool isOn) { beside.setShown(aspect, isOn); });
  return button;
}

QString countOf(const Differences &differences) {
  const size_t count = differences.all().size();
  return count == 0 ? "No differences" : toQt(formatCount(count, "difference"));
}

class DifferenceBar : public QFrame {
public:
  DifferenceBar(Beside &beside, const QList<QAction *> &moves)
      : beside_(beside), count_(plainLabel({}, "strong")) {
    setObjectName("differenceBar");
    count_->setObjectName("differenceCount");
    auto *row = new QHBoxLayout(this);
    row->setContentsMargins(10, 2, 6, 2);
    row->setSpacing(2);
    row->addWidget(count_);
    row->addSpacing(6);
    for (size_t aspect = 0; aspect < aspectCount; ++aspect)
      row->addWidget(switches_[aspect] = makeSwitch(beside, static_cast<Aspect>(aspect)));
    row->addStretch();
    for (QAction *move : moves)
      row->addWidget(toolButton(move));
    // Many kinds at once must not widen the window, nor may the first make the graph move.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(sizeHint().height());
    connect(&beside, &Beside::changed, this, [this] {
      setVisible(beside_.isOpen());
      refresh();
    });
  }

protected:
  void resizeEvent(QResizeEvent *) override { refresh(); }

private:
  /// Where room is short the words go, since a clipped number would be a wrong one.
  void refresh() {
    const std::shared_ptr<const Differences> differences = beside_.differences();
    count_->setText(differences ? countOf(*differences) : "Comparing…");
    for (const bool hasWords : {true, false}) {
      for (const auto [index, button] : llvm::enumerate(switches_)) {
        const auto aspect = static_cast<Aspect>(index);
        const size_t count = differences ? differences->countOf(aspect) : 0;
        const QString number = QString("%L1").arg(count);
        button->setAccessibleName(wordFor(aspect) + " " + number);
        button->setText(hasWords ? button->accessibleName() : number);
        button->setChecked(beside_.shownAspects()[index]);
        button->setVisible(count > 0);
      }
      if (layout()->sizeHint().width() <= width())
        return;
    }
  }

  Beside &beside_;
  QLabel *count_;
  std::array<QToolButton *, aspectCount> switches_{};
};

} // namespace

QString wordFor(Aspect aspect) {
  if (aspect == Aspect::OnlyLeft)
    return "only left";
  return aspect == Aspect::OnlyRight ? "only right" : toQt(nameOf(aspect));
}

void addDifferenceList(Beside &beside, QTabWidget &tabs) {
  auto *panel = new DifferencePanel(beside, new DifferenceTable);
  const int tab = tabs.addTab(panel, "Differences");
  tabs.setTabVisible(tab, false);
  QObject::connect(&beside, &Beside::changed, panel, [&beside, &tabs, panel, tab] {
    panel->refresh();
    if (tabs.isTabVisible(tab) == beside.isOpen())
      return;
    if (beside.isOpen() || tabs.currentIndex() == tab)
      tabs.setCurrentIndex(0);
    tabs.setTabVisible(tab, beside.isOpen());
    if (beside.isOpen())
      tabs.setCurrentIndex(tab);
  });
}

QWidget *makeDifferenceBar(Beside &beside, const QList<QAction *> &moves) {
  return new DifferenceBar(beside, moves);
}

} // namespace quantlens::ui
