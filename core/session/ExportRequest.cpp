#include "core/session/ExportRequest.h"

#include "core/formats/samples/ArraySource.h"
#include "core/session/ModelFiles.h"
#include "core/session/State.h"
#include "core/support/Error.h"

#include <algorithm>

namespace quantlens::session {
namespace fs = std::filesystem;

static bool isSameFile(const fs::path &first, const fs::path &second) {
  std::error_code absent;
  return fs::equivalent(first, second, absent);
}

static bool isAmongSamples(const fs::path &path, const fs::path &samples) {
  std::error_code absent;
  fs::path place = fs::canonical(path, absent);
  if (isSameFile(place, samples))
    return true;
  if (!samples::encodingByExtension(place))
    return false;
  while (place.has_relative_path() && !isSameFile(place, samples))
    place = place.parent_path();
  return place.has_relative_path();
}

void refuseToOverwrite(const State &state, const fs::path &path, bool mayReplaceModel) {
  const auto refuseIf = [&](bool isAtRisk, const char *what) {
    if (isAtRisk)
      fail("{0}: the result would overwrite {1}; choose another name", path.string(), what);
  };
  const auto isPartOf = [&](const fs::path &model) {
    return std::ranges::any_of(filesOfModel(model),
                               [&](const fs::path &file) { return isSameFile(path, file); });
  };
  refuseIf(!mayReplaceModel && isPartOf(state.model), "the model that it is made from");
  refuseIf(isPartOf(state.reference), "the float model that it is compared with");
  for (const fs::path &samples : pathsOf(state.samples))
    refuseIf(isAmongSamples(path, samples), "the samples");
}

} // namespace quantlens::session
