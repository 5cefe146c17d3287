#include "ui/models/FindingTable.h"
#include "ui/Icons.h"

#include "core/drawing/FindingMarks.h"
#include "core/snapshot/Targets.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/graph/PainterCanvas.h"

#include <QIcon>
#include <QPainter>

namespace quantlens::ui {

using namespace snapshot;

QIcon iconOf(Severity severity) {
  return paintedIcon([severity](QPainter &painter, int pixels) {
    constexpr double size = 48;
    painter.scale(pixels / size, pixels / size);
    PainterCanvas canvas(painter);
    drawing::paintSeverity(canvas, {size / 2, size / 2}, 0.84 * size, severity);
  });
}

void FindingTable::setFindings(std::shared_ptr<const Findings> findings) {
  beginResetModel();
  findings_ = std::move(findings);
  endResetModel();
}

size_t FindingTable::size() const {
  return findings_ ? findings_->found.size() + findings_->notChecked.size() : 0;
}

const Finding *FindingTable::findingAt(int row) const {
  return findings_ && row >= 0 && row < std::ssize(findings_->found) ? &findings_->found[row]
                                                                     : nullptr;
}

const Findings::Skipped *FindingTable::skippedAt(int row) const {
  if (row < 0 || row >= rowCount() || findingAt(row))
    return nullptr;
  return &findings_->notChecked[row - findings_->found.size()];
}

NodeId FindingTable::nodeAt(int row) const {
  const Finding *finding = findingAt(row);
  return finding && !finding->nodes.empty() ? finding->nodes.front() : 0;
}

bool FindingTable::isAbout(int row, NodeId node) const {
  const Finding *finding = findingAt(row);
  return finding && std::ranges::count(finding->nodes, node) > 0;
}

QVariant FindingTable::data(const QModelIndex &index, int role) const {
  const Finding *finding = findingAt(index.row());
  if (role == Qt::DecorationRole && index.column() == 0)
    return finding ? iconOf(finding->severity) : icon("not-checked");
  if (finding && (role == Qt::ToolTipRole || role == Qt::AccessibleDescriptionRole)) {
    const QString text = toQt(nameOf(finding->severity)) + ": " + toQt(finding->message);
    return role == Qt::ToolTipRole ? plainToolTip(text) : text;
  }
  return NodeTable::data(index, role);
}

NodeTable::Cell FindingTable::cell(int row, int column) const {
  if (const Findings::Skipped *skipped = skippedAt(row))
    return {column == 0 ? skipped->id : "not checked", drawing::palette::faintText};
  const Finding &finding = *findingAt(row);
  if (column == 0)
    return {finding.id};
  if (finding.nodes.empty())
    return {"the model", drawing::palette::faintText};
  if (finding.nodes.size() > 1)
    return {formatCount(finding.nodes.size(), "op")};
  return {finding.op + " #" + std::to_string(finding.nodes.front())};
}

} // namespace quantlens::ui
