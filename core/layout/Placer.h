#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <vector>

namespace quantlens::layout {

/// Rows of cells with links from each row to the next. Numbers only, so that the repeated blocks
/// of a model, and the blocks that a step left alone, compare equal.
struct Piece {
  struct Cell {
    int row = 0;
    int width = 0;

    auto operator<=>(const Cell &) const = default;
  };
  struct Link {
    int from = 0;
    int to = 0;
    /// How much it matters that the link is vertical.
    int weight = 1;

    auto operator<=>(const Link &) const = default;
  };

  /// The least room between two cells of a row.
  static constexpr int spacing = 24;

  /// Row by row, from row 0.
  std::vector<Cell> cells;
  std::vector<Link> links;

  auto operator<=>(const Piece &) const = default;
};

/// Finds the horizontal positions within pieces, and remembers them. For one thread at a time.
class Placer {
public:
  /// The centre of each cell. Cells of one row never overlap, even where Graphviz fails.
  std::vector<double> place(const Piece &piece);

  /// How many pieces were not known before.
  size_t missCount() const { return missCount_; }

private:
  const std::vector<double> &placeConnected(const Piece &piece);

  std::map<Piece, std::vector<double>> known_;
  size_t knownCells_ = 0;
  size_t missCount_ = 0;
};

} // namespace quantlens::layout
