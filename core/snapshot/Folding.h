#pragma once

#include <optional>
#include <set>
#include <string>

namespace quantlens::snapshot {

/// Which groups of ops are drawn as one card. It names them by their scopes, so it holds for every
/// step of a model.
struct Folding {
  /// Without groups there are neither frames nor folded cards.
  bool showsGroups = true;
  /// So many levels of groups are open, and the deeper ones folded. Absent if all are open.
  std::optional<size_t> openLevels;
  /// The exceptions to that.
  std::set<std::string> folded;
  std::set<std::string> unfolded;

  bool operator==(const Folding &) const = default;
};

} // namespace quantlens::snapshot
