#include "core/layout/Dot.h"

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include <gvc.h>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace quantlens::layout {
namespace {

GVC_t *context() {
  static const std::array<lt_symlist_t, 2> plugins = {
      {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}}};
  static GVC_t *const shared = [] {
    // A failure shows in the result, and means nothing to the user.
    agseterrf([](char *) { return 0; });
    return gvContextPlugins(plugins.data(), /*demand_loading=*/0);
  }();
  return shared;
}

/// Written without a decimal point, which Graphviz would read by the process's locale.
std::string inches(int points) {
  return std::to_string(points * 10'000L / POINTS_PER_INCH) + "e-4";
}

Agsym_t *declare(Agraph_t *graph, int kind, std::string name, std::string value) {
  return agattr(graph, kind, name.data(), value.data());
}

} // namespace

std::optional<std::vector<double>> placeWithDot(const Piece &piece) {
  static std::mutex graphviz;
  const std::scoped_lock lock(graphviz);
  GVC_t *const gvc = context();

  std::string name = "piece";
  const std::unique_ptr<Agraph_t, decltype(&agclose)> owner(
      agopen(name.data(), Agdirected, nullptr), agclose);
  Agraph_t *const graph = owner.get();
  declare(graph, AGRAPH, "splines", "none");
  declare(graph, AGRAPH, "nodesep", inches(Piece::spacing));
  declare(graph, AGRAPH, "nslimit", "4");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "label", "");
  declare(graph, AGNODE, "fixedsize", "true");
  Agsym_t *const width = declare(graph, AGNODE, "width", "1");
  Agsym_t *const weight = declare(graph, AGEDGE, "weight", "1");

  std::vector<Agnode_t *> nodes;
  for (const Piece::Cell &cell : piece.cells) {
    nodes.push_back(agnode(graph, nullptr, /*createflag=*/1));
    agxset(nodes.back(), width, inches(cell.width).data());
  }
  for (const Piece::Link &link : piece.links) {
    Agedge_t *const edge =
        agedge(graph, nodes[link.from], nodes[link.to], nullptr, /*createflag=*/1);
    agxset(edge, weight, std::to_string(link.weight).data());
  }

  if (gvLayout(gvc, graph, "dot") != 0)
    return std::nullopt;
  std::vector<double> centres;
  centres.reserve(nodes.size());
  for (Agnode_t *const node : nodes)
    centres.push_back(ND_coord(node).x);
  gvFreeLayout(gvc, graph);
  return centres;
}

} // namespace quantlens::layout
