#pragma once

#include "ui/Document.h"
#include "ui/Explanation.h"

#include <set>
#include <string>

namespace quantlens::ui {

/// The target of the link at the end of a shortened list.
inline constexpr const char *showAllLink = "all";
/// Followed by a constant's index, the target of the link to its values.
inline constexpr const char *valuesLink = "values-";
/// Followed by a tensor's index, the target of the link that shows and hides its causes. All other
/// links are node ids.
inline constexpr const char *whyLink = "why-";

/// What the user has unfolded.
struct Unfolded {
  bool longLists = false;
  /// The tensors whose causes are shown.
  std::set<snapshot::Index> causes;
};

/// The inspector's rich text about the selected nodes, or about the model if there are none.
/// `explanation` may be null.
std::string inspectorPage(const Document &document, const std::vector<snapshot::NodeId> &selected,
                          const Explanation *explanation, const Unfolded &unfolded);

} // namespace quantlens::ui
