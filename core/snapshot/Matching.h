#pragma once

#include "core/snapshot/Outline.h"
#include "core/support/Job.h"

namespace quantlens::snapshot {

/// For each vertex of either outline, the one that stands for it in the other, or `none`. Roots
/// stand for their graphs.
struct Matching {
  std::vector<Index> ofLeft;
  std::vector<Index> ofRight;
};

/// Pairs the surest first: by ids if the two are steps of one history, then by weights and by names
/// that only one op has, then outwards from what is paired, across ops that one side lacks. The
/// work for each node is bounded.
Matching match(const Outline &left, const Outline &right, bool shareIds, const Job &job = {});

} // namespace quantlens::snapshot
