#pragma once

#include "core/snapshot/Differences.h"
#include "core/snapshot/Matching.h"

namespace quantlens::snapshot {

/// What differs between the nodes of two vertices that are partners. One may be `none`.
std::vector<Contrast> contrast(const Outline &left, Index a, const Outline &right, Index b,
                               const Matching &matching);

} // namespace quantlens::snapshot
