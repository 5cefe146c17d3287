#pragma once

#include "core/snapshot/Likeness.h"
#include "core/snapshot/Side.h"

#include <llvm/ADT/SmallVector.h>

#include <array>

namespace quantlens::snapshot {

/// What a node gives: its results or, for an Output, its operand.
std::span<const Index> tensorsGivenBy(const Node &node);

/// All graphs of a side as one list, in graph order, and linked as if there were no casts.
class Outline {
public:
  enum Direction : uint8_t { Upstream, Downstream };

  struct Link {
    Index vertex = none;
    /// Upstream, which of that vertex's results; downstream, which of its operands.
    Index port = 0;
  };

  /// A node or, before those of each graph, the root: the source of all that has no other.
  struct Vertex {
    Index graph = none;
    /// Null for a root.
    const Node *node = nullptr;
    /// A cast has no links, and none lead to it.
    bool isCast = false;
    /// Equal for nodes that could stand for each other.
    uint64_t family = 0;
    /// Of its largest constant of real values; null if it has none to speak of.
    const Sketch *weights = nullptr;
    /// These by Direction. The last two are equal where the graphs look the same that way: for a
    /// few ops, and to their end.
    std::array<llvm::SmallVector<Link, 2>, 2> links;
    std::array<uint64_t, 2> nearView{};
    std::array<uint64_t, 2> farView{};
  };

  explicit Outline(const Side &side);

  const Side &side() const { return side_; }
  Index size() const { return static_cast<Index>(vertices_.size()); }
  const Vertex &operator[](Index vertex) const { return vertices_[vertex]; }
  const Graph &graphOf(Index vertex) const {
    return side_.snapshot->graphs[vertices_[vertex].graph];
  }
  Index rootOf(Index graph) const { return roots_[graph]; }
  /// `none` for `none`.
  Index vertexOf(Index graph, Index node) const {
    return node == none ? none : roots_[graph] + 1 + node;
  }
  /// Of the first tensor that it gives.
  const StaticShape &shapeOf(Index vertex) const;
  /// What computes a tensor, casts seen through. No vertex does for a constant or a variable.
  Link sourceOf(Index graph, Index tensor) const;

private:
  void addGraph(Index index);
  void look(Direction direction);

  const Side &side_;
  std::vector<Vertex> vertices_;
  std::vector<Index> roots_;
  /// By graph and tensor: the tensor that it is a cast of, else itself.
  std::vector<std::vector<Index>> uncast_;
};

} // namespace quantlens::snapshot
