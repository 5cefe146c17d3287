#pragma once

#include "core/session/Session.h"
#include "ui/Picture.h"

#include <map>

namespace quantlens::ui {

/// The session's answers about one node.
struct Explanation {
  /// By tensor, for those of its tensors that have a scale or are beside a cast.
  std::map<snapshot::Index, snapshot::Causes> causes;
  /// The patterns that declined it, with their reasons.
  std::vector<snapshot::Property> declines;
};

/// `picture` must be of the session's current snapshot, and hold `node`.
Explanation explain(session::Session &session, const Picture &picture, snapshot::NodeId node,
                    const Job &job);

} // namespace quantlens::ui
