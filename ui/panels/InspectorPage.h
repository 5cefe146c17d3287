#pragma once

#include "ui/Backend.h"

#include <string>

namespace quantlens::ui {

/// The target of the link at the end of a shortened list. All other links are node ids.
inline constexpr const char *showAllLink = "all";

/// The inspector's rich text about a node, or about the model if there is no such node.
std::string inspectorPage(const Document &document, snapshot::NodeId node, bool showAll);

} // namespace quantlens::ui
