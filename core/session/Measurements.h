#pragma once

#include "core/snapshot/Comparison.h"

#include <map>
#include <memory>

namespace quantlens::session {

/// The comparisons of places in the history. A place is known by its snapshot, so its comparison
/// goes when it does, and comes back when an undo brings it back.
class Measurements {
public:
  using Place = std::shared_ptr<const snapshot::Snapshot>;

  /// Null unless there is one with at least that detail.
  std::shared_ptr<const snapshot::Comparison> find(const Place &place, const std::string &signature,
                                                   snapshot::Detail detail) const;
  std::shared_ptr<const snapshot::Comparison> add(const Place &place, const std::string &signature,
                                                  snapshot::Detail detail,
                                                  snapshot::Comparison comparison);
  void clear() { entries_.clear(); }

private:
  struct Entry {
    std::string signature;
    snapshot::Detail detail;
    std::shared_ptr<const snapshot::Comparison> comparison;
  };

  std::map<std::weak_ptr<const snapshot::Snapshot>, Entry, std::owner_less<>> entries_;
};

} // namespace quantlens::session
