#include "core/drawing/Labels.h"

#include "core/drawing/Heat.h"
#include "core/snapshot/Comparison.h"

namespace quantlens::drawing {

std::string labelOf(const snapshot::Node &node) {
  return node.type + " #" + std::to_string(node.id);
}

std::string labelOf(const snapshot::LayerError &layer) {
  return labelOf(snapshot::Node{.id = layer.node, .type = layer.op});
}

std::string describeSqnr(const snapshot::LayerError &layer) {
  return (layer.local ? "local " + formatSqnr(layer.worstLocalSqnrDb()) + ", " : "") +
         "accumulated " + formatSqnr(layer.accumulated.sqnrDb);
}

std::string_view wordFor(snapshot::Change change) {
  return change == snapshot::Change::Added ? "added" : "retyped";
}

std::string_view signOf(snapshot::Change change) {
  return change == snapshot::Change::Added ? "+" : "T";
}

std::string_view signOf(snapshot::PortState state) {
  using enum snapshot::PortState;
  switch (state) {
  case Propagated: return "P";
  case Immutable: return "I";
  case RequantizeOnInput: return "RI";
  case RequantizeOnOutput: return "RO";
  case Empty: break;
  }
  return "E";
}

std::string titleOfGraph(const snapshot::Snapshot &snapshot, snapshot::Index graph) {
  if (const std::string &name = snapshot.graphs[graph].name; !name.empty())
    return name;
  for (const snapshot::Signature &signature : snapshot.signatures)
    if (signature.graph == graph && !signature.key.empty())
      return signature.key;
  return "graph " + std::to_string(graph);
}

} // namespace quantlens::drawing
