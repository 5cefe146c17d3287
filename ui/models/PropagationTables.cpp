#include "ui/models/PropagationTables.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Describe.h"

namespace quantlens::ui {

using namespace snapshot;

namespace {

/// The item of the worklist's row for the current op.
constexpr Index currentItem = -1;

drawing::Colour freshFill() {
  return drawing::tint(drawing::palette::touched, 0.16);
}

/// By the end of a step, an op that took part may be gone.
std::string labelIn(const Document &document, NodeId id) {
  const Node *node = document.picture->find(id);
  return node ? drawing::labelOf(*node) : "#" + std::to_string(id);
}

std::string nameOfPort(const PropagationPort &port, const Node *node) {
  if (!port.isResult && node && port.index < std::ssize(node->inputs) &&
      !node->inputs[port.index].role.empty())
    return node->inputs[port.index].role;
  return (port.isResult ? "output " : "input ") + std::to_string(port.index);
}

} // namespace

std::vector<StepTable::Row> WorklistTable::rowsOf(const Document &document) const {
  std::vector<Row> rows;
  if (const Propagation *propagation = document.state.propagation.get())
    for (Index item = propagation->current != 0 ? currentItem : 0;
         item < std::ssize(propagation->worklist); ++item)
      rows.push_back({.item = item});
  return rows;
}

NodeId WorklistTable::nodeAt(int row) const {
  const Propagation &propagation = *document().state.propagation;
  return at(row).item == currentItem ? propagation.current : propagation.worklist[at(row).item];
}

QVariant WorklistTable::headerData(int section, Qt::Orientation orientation, int role) const {
  QVariant title = StepTable::headerData(section, orientation, role);
  if (role != Qt::DisplayRole || !title.isValid() || size() == 0)
    return title;
  return QString("%1 (%L2 waiting)")
      .arg(title.toString())
      .arg(document().state.propagation->worklist.size());
}

NodeTable::Cell WorklistTable::cell(int row, int) const {
  const std::string label = labelIn(document(), nodeAt(row));
  return at(row).item == currentItem ? Cell{.text = "now: " + label, .fill = freshFill()}
                                     : Cell{label};
}

std::vector<StepTable::Row> PortTable::rowsOf(const Document &document) const {
  std::vector<Row> rows;
  if (const Propagation *propagation = document.state.propagation.get())
    for (Index port = 0; port < std::ssize(propagation->ports); ++port)
      rows.push_back({.item = port});
  return rows;
}

const PropagationPort &PortTable::portAt(int row) const {
  return document().state.propagation->ports[at(row).item];
}

int PortTable::rowOfInterest() const {
  int found = -1;
  for (int row = 0; row < rowCount(); ++row) {
    if (portAt(row).isFresh)
      return row;
    if (found < 0 && nodeAt(row) == document().state.propagation->current)
      found = row;
  }
  return found;
}

NodeTable::Cell PortTable::cell(int row, int column) const {
  const PropagationPort &port = portAt(row);
  Cell cell{.fill = port.isFresh ? std::optional(freshFill()) : std::nullopt};
  switch (column) {
  case 0: cell.text = labelIn(document(), port.node); break;
  case 1: cell.text = nameOfPort(port, document().picture->find(port.node)); break;
  case 2:
    cell.text = std::string(nameOf(port.state)) + (port.isFresh ? " (new)" : "");
    cell.ink = drawing::inkOf(drawing::colourOf(port.state));
    break;
  case 3: cell.text = port.rule; break;
  default: cell.text = port.type;
  }
  return cell;
}

} // namespace quantlens::ui
