#include "core/layout/Placer.h"

#include "core/layout/Dot.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace quantlens::layout {
namespace {

/// About 40 MB.
constexpr size_t mostKnownCells = 1'000'000;
/// `dot` cannot be interrupted, and would take seconds over more.
constexpr size_t mostLinksForDot = 2500;

bool isSound(const Piece &piece, const std::vector<double> &centres) {
  if (!std::ranges::all_of(centres, [](double x) { return std::isfinite(x); }))
    return false;
  std::vector<size_t> order(centres.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t cell) { return std::pair(piece.cells[cell].row, centres[cell]); });
  const auto overlap = [&](size_t a, size_t b) {
    return piece.cells[a].row == piece.cells[b].row &&
           2 * (centres[b] - centres[a]) <= piece.cells[a].width + piece.cells[b].width;
  };
  return std::ranges::adjacent_find(order, overlap) == order.end();
}

/// Each row centred, with its cells in the order given.
std::vector<double> placePlainly(const Piece &piece) {
  std::vector<double> rowWidths(piece.cells.back().row + 1);
  std::vector<double> centres;
  for (const Piece::Cell &cell : piece.cells) {
    centres.push_back(rowWidths[cell.row] + (cell.width + Piece::spacing) / 2.0);
    rowWidths[cell.row] += cell.width + Piece::spacing;
  }
  for (size_t cell = 0; cell < centres.size(); ++cell)
    centres[cell] -= rowWidths[piece.cells[cell].row] / 2;
  return centres;
}

struct Component {
  Piece piece;
  /// Where its cells stand in the whole.
  std::vector<size_t> cells;
};

/// `dot` derives rows from links, which gives back ours only within a connected part.
std::vector<Component> componentsOf(const Piece &piece) {
  llvm::IntEqClasses classes(piece.cells.size());
  for (const Piece::Link &link : piece.links)
    classes.join(link.from, link.to);
  classes.compress();

  std::vector<Component> components(classes.getNumClasses());
  std::vector<int> positions;
  for (size_t cell = 0; cell < piece.cells.size(); ++cell) {
    Component &component = components[classes[cell]];
    positions.push_back(static_cast<int>(component.cells.size()));
    component.cells.push_back(cell);
    const int firstRow = piece.cells[component.cells.front()].row;
    component.piece.cells.push_back({piece.cells[cell].row - firstRow, piece.cells[cell].width});
  }
  for (const Piece::Link &link : piece.links)
    components[classes[link.from]].piece.links.push_back(
        {positions[link.from], positions[link.to], link.weight});
  return components;
}

} // namespace

std::vector<double> Placer::place(const Piece &piece) {
  std::vector<double> centres(piece.cells.size());
  // Each component moves left until it meets, in one of its rows, what is already there.
  std::vector<double> rowEnds(piece.cells.back().row + 1);
  for (const Component &component : componentsOf(piece)) {
    const std::vector<double> &own = placeConnected(component.piece);
    double shift = std::numeric_limits<double>::lowest();
    for (size_t at = 0; at < own.size(); ++at) {
      const Piece::Cell &cell = piece.cells[component.cells[at]];
      shift = std::max(shift, rowEnds[cell.row] - (own[at] - cell.width / 2.0));
    }
    for (size_t at = 0; at < own.size(); ++at) {
      const Piece::Cell &cell = piece.cells[component.cells[at]];
      const double centre = centres[component.cells[at]] = own[at] + shift;
      rowEnds[cell.row] = std::max(rowEnds[cell.row], centre + cell.width / 2.0 + Piece::spacing);
    }
  }
  return centres;
}

const std::vector<double> &Placer::placeConnected(const Piece &piece) {
  if (const auto found = known_.find(piece); found != known_.end())
    return found->second;
  if (knownCells_ > mostKnownCells) {
    known_.clear();
    knownCells_ = 0;
  }
  ++missCount_;
  knownCells_ += piece.cells.size();

  const bool isColumn = std::ssize(piece.cells) == piece.cells.back().row + 1;
  std::optional<std::vector<double>> centres;
  if (!isColumn && piece.links.size() <= mostLinksForDot)
    centres = placeWithDot(piece);
  if (!centres || !isSound(piece, *centres))
    centres = placePlainly(piece);
  return known_.emplace(piece, std::move(*centres)).first->second;
}

} // namespace quantlens::layout
