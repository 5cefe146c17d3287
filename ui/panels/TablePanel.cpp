#include "ui/panels/TablePanel.h"

#include "ui/Workbench.h"
#include "ui/models/NodeTable.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace quantlens::ui {

namespace {

/// Padding from a style sheet would discard the colours that a model gives its cells.
class IndentingDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QString displayText(const QVariant &value, const QLocale &) const override {
    return "\u2002 " + value.toString() + " ";
  }
};

} // namespace

TablePanel::TablePanel(Workbench &workbench, const QString &name, NodeTable *table,
                       QString emptyText)
    : workbench_(workbench), table_(*table), emptyText_(std::move(emptyText)) {
  setObjectName(name);
  setAccessibleName(name);
  table->setParent(this);
  setModel(table);
  setFrameShape(NoFrame);
  setShowGrid(false);
  setItemDelegate(new IndentingDelegate(this));
  setWordWrap(false);
  // Names of tensors differ at their ends.
  setTextElideMode(Qt::ElideMiddle);
  setTabKeyNavigation(false);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
  horizontalHeader()->setStretchLastSection(true);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  horizontalHeader()->setResizeContentsPrecision(60);

  connect(this, &QTableView::clicked, this, &TablePanel::choose);
  connect(&workbench, &Workbench::selectionChanged, this, &TablePanel::followSelection);
  connect(table, &NodeTable::modelReset, this, [this] {
    for (int column = 0; column + 1 < table_.columnCount(); ++column)
      setColumnWidth(column, std::min(340, std::max(sizeHintForColumn(column) + 8,
                                                    horizontalHeader()->sectionSizeHint(column))));
    followSelection();
  });
}

void TablePanel::setEmptyText(const QString &text) {
  emptyText_ = text;
  viewport()->update();
}

void TablePanel::sortBy(int column, Qt::SortOrder order) {
  horizontalHeader()->setSortIndicator(column, order);
  setSortingEnabled(true);
  // The style's arrow takes room in every column, and still covers a title that is aligned right.
  horizontalHeader()->setSortIndicatorShown(false);
  // Whoever sorts wants to see what comes first.
  connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &QTableView::scrollToTop);
}

void TablePanel::choose(const QModelIndex &index) {
  if (isSyncing_ || !index.isValid())
    return;
  const QScopedValueRollback syncing(isSyncing_, true);
  if (const std::vector<snapshot::NodeId> nodes = table_.nodesAt(index.row()); !nodes.empty())
    workbench_.selectAll(nodes);
}

void TablePanel::followSelection() {
  if (isSyncing_ || !isVisible())
    return;
  const QScopedValueRollback syncing(isSyncing_, true);
  const snapshot::NodeId node = workbench_.selection();
  // Several rows may be about one node.
  if (node != 0 && selectionModel()->hasSelection() && table_.isAbout(currentIndex().row(), node))
    return;
  clearSelection();
  for (int row = 0, count = table_.rowCount(); node != 0 && row < count; ++row)
    if (table_.isAbout(row, node)) {
      setCurrentIndex(table_.index(row, 0));
      scrollTo(currentIndex(), EnsureVisible);
      return;
    }
}

void TablePanel::currentChanged(const QModelIndex &current, const QModelIndex &previous) {
  QTableView::currentChanged(current, previous);
  // Taking the focus makes the first row current, which is no choice of the user's.
  if (previous.isValid())
    choose(current);
}

void TablePanel::scrollTo(const QModelIndex &index, ScrollHint hint) {
  // A cell wider than the view would otherwise throw the reader back to its start.
  const int left = horizontalScrollBar()->value();
  QTableView::scrollTo(index, hint);
  horizontalScrollBar()->setValue(left);
}

void TablePanel::showEvent(QShowEvent *event) {
  QTableView::showEvent(event);
  followSelection();
}

void TablePanel::keyPressEvent(QKeyEvent *event) {
  if (event != QKeySequence::Copy || !currentIndex().isValid())
    return QTableView::keyPressEvent(event);
  QStringList cells;
  for (int column = 0; column < table_.columnCount(); ++column)
    cells.append(table_.copyOf(currentIndex().row(), column));
  QGuiApplication::clipboard()->setText(cells.join('\t'));
}

void TablePanel::paintEvent(QPaintEvent *event) {
  QTableView::paintEvent(event);
  if (table_.rowCount() > 0)
    return;
  QPainter painter(viewport());
  painter.setPen(palette().placeholderText().color());
  painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
}

} // namespace quantlens::ui
