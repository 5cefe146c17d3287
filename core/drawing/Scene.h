#pragma once

#include "core/drawing/BandIndex.h"
#include "core/drawing/Canvas.h"
#include "core/layout/Layout.h"
#include "core/snapshot/Snapshot.h"

#include <string>
#include <vector>

namespace quantlens::drawing {

/// Where everything in one graph is drawn. Immutable once built, and valid for as long as its
/// snapshot. It holds no card's text: that is quick to derive for the few cards in view.
struct Scene {
  /// A node's card, or a stub: the tag at one end of edges that reach too far to be drawn.
  struct Item {
    Rect rect;
    /// For a stub, the node at the other end of its first edge.
    snapshot::Index node = snapshot::none;
    snapshot::Precision precision = snapshot::Precision::Other;
    /// Empty for a card.
    std::string stubLabel;
    /// The nodes that the step removed next to it.
    int removedCount = 0;
    /// For a stub, the nodes at the other ends of all its edges.
    std::vector<snapshot::Index> farNodes;

    bool isStub() const { return !stubLabel.empty(); }
  };

  struct Wire {
    layout::Route route;
    /// Positions in `items`.
    int from = 0;
    int to = 0;
    /// The first of those that pass along it.
    snapshot::Index tensor = snapshot::none;
    bool isInChain = false;
  };

  /// False only for what the scene of a part leaves out.
  bool shows(snapshot::Index node) const { return itemOfNode[node] != snapshot::none; }
  /// The card that shows a node, or holds it as a cast of one of its constants.
  const Item &cardOf(snapshot::Index node) const { return items[itemOfNode[node]]; }
  /// Null if there is nothing within `tolerance`.
  const Item *itemAt(Point point, double tolerance) const;
  /// The bounds of all items between two heights, with a margin; nothing if there are none.
  std::optional<Rect> cardsBetween(double top, double bottom) const;

  const snapshot::Snapshot *snapshot = nullptr;
  const snapshot::Graph *graph = nullptr;
  /// The cards in graph order, then the stubs.
  std::vector<Item> items;
  std::vector<Wire> wires;
  std::vector<int> itemOfNode;
  BandIndex itemIndex;
  BandIndex wireIndex;
  Rect bounds;
};

inline constexpr Font stubFont{10, false};

/// One scene for each graph.
std::vector<Scene> buildScenes(const snapshot::Snapshot &snapshot, const Job &job = {});
/// The scene of only those nodes of a graph for which `isShown` is set.
Scene buildPart(const snapshot::Snapshot &snapshot, const snapshot::Graph &graph,
                std::vector<bool> isShown, const Job &job = {});

} // namespace quantlens::drawing
