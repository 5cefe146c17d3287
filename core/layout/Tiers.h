#pragma once

#include "core/layout/Layout.h"

#include <vector>

namespace quantlens::layout {

/// Where `rows` would hold more boxes than anyone can scan, the graph goes on in a new tier below.
/// Returns the tier of each box, counted from the top. No edge leads to an earlier tier.
std::vector<int> cutIntoTiers(const std::vector<Edge> &edges, const std::vector<int> &rows);

} // namespace quantlens::layout
