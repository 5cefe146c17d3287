#include "core/layout/Dot.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <gvc.h>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace quantlens::layout {
namespace {

/// About 20 MB.
constexpr size_t mostKnownLinks = 1'000'000;

std::atomic<size_t> runCount = 0;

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

Agsym_t *declare(Agraph_t *graph, int kind, std::string name, std::string value) {
  return agattr(graph, kind, name.data(), value.data());
}

std::optional<std::vector<int>> runDot(const Piece &piece) {
  ++runCount;
  GVC_t *const gvc = context();

  std::string name = "piece";
  const std::unique_ptr<Agraph_t, decltype(&agclose)> owner(
      agopen(name.data(), Agdirected, nullptr), agclose);
  Agraph_t *const graph = owner.get();
  // Stops once the rows are ordered.
  declare(graph, AGRAPH, "phase", "2");
  declare(graph, AGNODE, "shape", "point");
  declare(graph, AGNODE, "label", "");
  Agsym_t *const ordering = declare(graph, AGNODE, "ordering", "");

  const auto addNode = [&] { return agnode(graph, nullptr, /*createflag=*/1); };
  std::vector<Agnode_t *> nodes(piece.cellCount);
  std::ranges::generate(nodes, addNode);
  llvm::IntEqClasses parts(piece.cellCount);
  if (piece.entryCount > 1) {
    Agnode_t *const root = addNode();
    agxset(root, ordering, std::string("out").data());
    for (int entry = 0; entry < piece.entryCount; ++entry) {
      agedge(graph, root, nodes[entry], nullptr, /*createflag=*/1);
      parts.join(0, entry);
    }
  }
  for (const auto &[from, to] : piece.links) {
    agedge(graph, nodes[from], nodes[to], nullptr, /*createflag=*/1);
    parts.join(from, to);
  }
  parts.compress();

  if (gvLayout(gvc, graph, "dot") != 0)
    return std::nullopt;
  // `dot` derives rows from links, which gives back ours only within a connected part.
  std::vector<int> keys(piece.cellCount);
  for (int cell = 0; cell < piece.cellCount; ++cell)
    keys[cell] = static_cast<int>(parts[cell]) * piece.cellCount + ND_order(nodes[cell]);
  gvFreeLayout(gvc, graph);
  return keys;
}

} // namespace

std::optional<std::vector<int>> orderWithDot(const Piece &piece) {
  static std::mutex graphviz;
  static std::map<Piece, std::vector<int>> known;
  static size_t knownLinks = 0;
  const std::scoped_lock lock(graphviz);
  if (const auto found = known.find(piece); found != known.end())
    return found->second;
  if (knownLinks > mostKnownLinks) {
    known.clear();
    knownLinks = 0;
  }
  std::optional<std::vector<int>> keys = runDot(piece);
  if (keys) {
    knownLinks += piece.links.size();
    known.emplace(piece, *keys);
  }
  return keys;
}

size_t dotRunCount() {
  return runCount;
}

} // namespace quantlens::layout
