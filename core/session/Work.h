#pragma once

#include "core/recipe/Recipe.h"

#include <memory>

namespace quantlens::snapshot {
struct Tuning;
} // namespace quantlens::snapshot

namespace quantlens::session {

/// What the user has put into a session, as opposed to what stepping brings back by itself.
struct Work {
  recipe::Recipe recipe;
  /// The pipelines of the user's own passes and fixes.
  std::vector<std::string> passes;
  std::shared_ptr<const snapshot::Tuning> tuning;

  bool isTrivial() const {
    return recipe.rules.empty() && recipe.repairs.empty() && passes.empty() && !tuning;
  }
  bool operator==(const Work &) const = default;
};

} // namespace quantlens::session
