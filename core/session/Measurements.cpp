#include "core/session/Measurements.h"

namespace quantlens::session {
using snapshot::Comparison;

std::shared_ptr<const Comparison> Measurements::find(const Place &place,
                                                     const std::string &signature,
                                                     snapshot::Detail detail) const {
  const auto found = entries_.find(place);
  if (found == entries_.end() || found->second.signature != signature ||
      found->second.detail < detail)
    return nullptr;
  return found->second.comparison;
}

std::shared_ptr<const Comparison> Measurements::add(const Place &place,
                                                    const std::string &signature,
                                                    snapshot::Detail detail,
                                                    Comparison comparison) {
  std::erase_if(entries_, [](const auto &entry) { return entry.first.expired(); });
  auto shared = std::make_shared<const Comparison>(std::move(comparison));
  entries_.insert_or_assign(place, Entry{signature, detail, shared});
  return shared;
}

} // namespace quantlens::session
