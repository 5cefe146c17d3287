#pragma once

#include <compare>
#include <optional>
#include <utility>
#include <vector>

namespace quantlens::layout {

/// Cells, numbered row by row, with links from each row to the next. Numbers only, so that the
/// repeated blocks of a model, and the blocks that a step left alone, compare equal.
struct Piece {
  int cellCount = 0;
  /// So many of the first cells end the piece above, and have their order already.
  int entryCount = 0;
  std::vector<std::pair<int, int>> links;

  auto operator<=>(const Piece &) const = default;
};

/// For each cell, a number by which to sort its row as Graphviz's `dot` does; nothing if that
/// fails. Pieces that were seen before cost nothing. Graphviz keeps global state, so callers on
/// several threads take turns.
std::optional<std::vector<int>> orderWithDot(const Piece &piece);

/// How often `dot` has run in this process.
size_t dotRunCount();

} // namespace quantlens::layout
