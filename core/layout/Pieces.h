#pragma once

#include "core/layout/Layout.h"

#include <vector>

namespace quantlens::layout {

/// The piece of each box, counted from the top. No edge leads to an earlier piece.
std::vector<int> cutIntoPieces(const Diagram &diagram);

} // namespace quantlens::layout
