#pragma once

#include "ui/Document.h"

#include <string_view>

namespace quantlens::snapshot {
struct Findings;
}

namespace quantlens::ui {

/// The nodes that every word of `query` fits, in graph order. A word is a part of an op's type, id
/// or name, or the whole name of a precision, element type, state or check. After `op:`, `name:`,
/// `type:`, `state:` or `finding:` it is only that, and need not be whole. `findings` may be null.
std::vector<snapshot::NodeId> findNodes(std::string_view query, const Document &document,
                                        const snapshot::Findings *findings);

} // namespace quantlens::ui
