#pragma once

#include "core/snapshot/Snapshot.h"

#include <string>
#include <vector>

namespace quantlens::session {

struct IrLine {
  enum class Kind : uint8_t { Same, Added, Removed };

  std::string text;
  Kind kind = Kind::Same;
  /// The node that it prints; 0 for constants, braces and the like.
  snapshot::NodeId node = 0;
};

/// A step's IR without its data, one op a line, with the previous step's lost lines in between.
/// Values are named by their ops' ids, so only lines that really changed differ.
using IrListing = std::vector<IrLine>;

} // namespace quantlens::session
