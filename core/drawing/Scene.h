#pragma once

#include "core/drawing/BandIndex.h"
#include "core/drawing/Fold.h"
#include "core/layout/Layout.h"
#include "core/snapshot/Snapshot.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace quantlens::drawing {

/// Where everything in one graph is drawn. Immutable once built, and valid for as long as its
/// snapshot. It holds no op's text: that is quick to derive for the few cards in view.
struct Scene {
  /// The card of a node or of a folded group, or a stub: the tag that stands for edges which reach
  /// too far to be drawn, or out of the part that is shown.
  struct Item {
    Rect rect;
    /// For a stub, the node at the other end of its first edge. For a folded group, its first op.
    snapshot::Index node = snapshot::none;
    snapshot::Precision precision = snapshot::Precision::Other;
    /// Empty for a card.
    std::string stubLabel;
    /// The nodes that the step removed next to it.
    int removedCount = 0;
    /// For a stub, the nodes at the other ends of all its edges.
    std::vector<snapshot::Index> farNodes;
    /// For a folded group, its position in `folds`.
    int fold = snapshot::none;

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

  /// Around a group that is open.
  struct Frame : layout::PlacedFrame {
    snapshot::Index group = snapshot::none;
  };

  /// False only for what the scene of a part leaves out.
  bool shows(snapshot::Index node) const { return itemOfNode[node] != snapshot::none; }
  /// The card that shows a node, or holds it: in a folded group, or as a cast of a constant.
  const Item &cardOf(snapshot::Index node) const { return items[itemOfNode[node]]; }
  /// Null unless the item is a folded group.
  const Fold *foldOf(const Item &item) const {
    return item.fold == snapshot::none ? nullptr : &folds[item.fold];
  }
  /// All that an item stands for, or leads to.
  std::span<const snapshot::Index> nodesOf(const Item &item) const;
  /// The innermost one around all of `area`; null if there is none.
  const Frame *frameAround(const Rect &area) const;
  /// Of a group's frame or card; nothing if it is within a folded one.
  std::optional<layout::PlacedFrame> placeOf(snapshot::Index group) const;
  /// Null if there is nothing within `tolerance`.
  const Item *itemAt(Point point, double tolerance) const;
  /// The bounds of all items between two heights, with a margin; nothing if there are none.
  std::optional<Rect> cardsBetween(double top, double bottom) const;

  const snapshot::Snapshot *snapshot = nullptr;
  const snapshot::Graph *graph = nullptr;
  std::shared_ptr<const Groups> groups;
  /// Each card comes after those that lead to it.
  std::vector<Item> items;
  std::vector<Wire> wires;
  std::vector<Fold> folds;
  /// Each before those within it.
  std::vector<Frame> frames;
  std::vector<int> itemOfNode;
  BandIndex itemIndex;
  BandIndex wireIndex;
  BandIndex frameIndex;
  Rect bounds;
};

inline constexpr Font stubFont{10, false};

Scene buildScene(const snapshot::Snapshot &snapshot, const snapshot::Graph &graph,
                 const snapshot::Folding &folding, const Job &job = {});
/// One scene for each graph.
std::vector<Scene> buildScenes(const snapshot::Snapshot &snapshot,
                               const snapshot::Folding &folding = {}, const Job &job = {});
/// The scene of only those nodes of a graph for which `isShown` is set, without groups.
Scene buildPart(const snapshot::Snapshot &snapshot, const snapshot::Graph &graph,
                std::vector<bool> isShown, const Job &job = {});

} // namespace quantlens::drawing
