#include "ui/models/StepTables.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Describe.h"

#include <algorithm>

namespace quantlens::ui {

using namespace snapshot;

namespace {

/// Of the last quantized tensor that a chain makes, else of the one that enters it.
std::string parametersOf(const Graph &graph, const Chain &chain) {
  const Tensor *quantized = chain.source == none ? nullptr : &graph.tensors[chain.source];
  for (const Index node : chain.nodes)
    for (const Index output : graph.nodes[node].outputs)
      if (graph.tensors[output].params)
        quantized = &graph.tensors[output];
  return quantized && quantized->params ? describe(*quantized->params) : "";
}

std::string resultOf(const Graph &graph, const Node &node) {
  if (node.outputs.empty())
    return "";
  const Tensor &tensor = graph.tensors[node.outputs.front()];
  if (node.kind == NodeKind::Range && tensor.range)
    return describe(*tensor.range);
  return std::string(nameOf(tensor.type)) + (tensor.params ? ", " + describe(*tensor.params) : "");
}

} // namespace

void StepTable::setDocument(std::shared_ptr<const Document> document) {
  beginResetModel();
  document_ = std::move(document);
  rows_ = rowsOf(*document_);
  endResetModel();
}

const Graph &StepTable::graphAt(int row) const {
  return document_->state.snapshot->graphs[rows_[row].group];
}

std::vector<StepTable::Row> ChainTable::rowsOf(const Document &document) const {
  std::vector<Row> rows;
  const std::vector<Graph> &graphs = document.state.snapshot->graphs;
  for (Index graph = 0; graph < std::ssize(graphs); ++graph)
    for (Index chain = 0; chain < std::ssize(graphs[graph].chains); ++chain)
      rows.push_back({graph, chain});
  return rows;
}

NodeId ChainTable::nodeAt(int row) const {
  const Graph &graph = graphAt(row);
  return graph.nodes[graph.chains[at(row).item].nodes.front()].id;
}

bool ChainTable::isAbout(int row, NodeId node) const {
  const Graph &graph = graphAt(row);
  return std::ranges::any_of(graph.chains[at(row).item].nodes,
                             [&](Index member) { return graph.nodes[member].id == node; });
}

NodeTable::Cell ChainTable::cell(int row, int column) const {
  const Graph &graph = graphAt(row);
  const Chain &chain = graph.chains[at(row).item];
  switch (column) {
  case 0: {
    const bool isConstant = graph.nodes[chain.nodes.front()].castsConstant;
    return {std::string(nameOf(chain.kind)) + (isConstant ? " (constant)" : "")};
  }
  case 1: return {chain.path};
  case 2: return {parametersOf(graph, chain)};
  default: return {chain.source == none ? "" : graph.tensors[chain.source].name};
  }
}

std::vector<StepTable::Row> ChangeTable::rowsOf(const Document &document) const {
  std::vector<Row> rows;
  const std::vector<Graph> &graphs = document.state.snapshot->graphs;
  for (Index graph = 0; graph < std::ssize(graphs); ++graph) {
    // Removed nodes are numbered on from the last node that is left.
    const std::vector<Node> &nodes = graphs[graph].nodes;
    for (Index item = 0; item < std::ssize(nodes) + std::ssize(graphs[graph].removed); ++item)
      if (item >= std::ssize(nodes) || nodes[item].change != Change::None)
        rows.push_back({graph, item});
  }
  return rows;
}

const RemovedNode *ChangeTable::removedAt(int row) const {
  const auto position = at(row).item - std::ssize(graphAt(row).nodes);
  return position < 0 ? nullptr : &graphAt(row).removed[position];
}

NodeId ChangeTable::nodeAt(int row) const {
  const RemovedNode *removed = removedAt(row);
  return removed ? removed->neighbour : graphAt(row).nodes[at(row).item].id;
}

NodeTable::Cell ChangeTable::cell(int row, int column) const {
  if (const RemovedNode *removed = removedAt(row)) {
    switch (column) {
    case 0: return {"removed", drawing::palette::removed};
    case 1: return {drawing::labelOf({.id = removed->id, .type = removed->type})};
    case 2: return {};
    default: return {removed->name};
    }
  }
  const Node &node = graphAt(row).nodes[at(row).item];
  switch (column) {
  case 0: return {std::string(drawing::wordFor(node.change)), drawing::colourOf(node.change)};
  case 1: return {drawing::labelOf(node)};
  case 2: return {resultOf(graphAt(row), node)};
  default: return {node.name};
  }
}

std::vector<StepTable::Row> LogTable::rowsOf(const Document &document) const {
  std::vector<Row> rows;
  const session::State &state = document.state;
  for (Index step = 0; step <= static_cast<Index>(state.current); ++step)
    for (Index warning = 0; warning < std::ssize(state.steps[step].warnings); ++warning)
      rows.push_back({step, warning});
  return rows;
}

NodeId LogTable::nodeAt(int row) const {
  const NodeId node = document().state.steps[at(row).group].warnings[at(row).item].node;
  return document().picture->counterpartOf({.id = node});
}

NodeTable::Cell LogTable::cell(int row, int column) const {
  const session::Step &step = document().state.steps[at(row).group];
  if (column == 0)
    return {step.title};
  if (column == 2)
    return {step.warnings[at(row).item].message};
  const Node *node = document().picture->find(nodeAt(row));
  return {node ? drawing::labelOf(*node) : ""};
}

} // namespace quantlens::ui
