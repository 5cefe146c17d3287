#pragma once

#include "core/layout/Placer.h"

#include <optional>
#include <vector>

namespace quantlens::layout {

/// The centre of each cell of a connected piece as Graphviz's `dot` places it; nothing if it fails.
/// Graphviz keeps global state, so callers on several threads take turns.
std::optional<std::vector<double>> placeWithDot(const Piece &piece);

} // namespace quantlens::layout
