#pragma once

#include "tests/fuzz/Mutation.h"

#include <span>
#include <string_view>

namespace quantlens::fuzz {

class Trial;

/// One way in which a file reaches the core.
struct Target {
  std::string_view name;
  /// What the input is stored as.
  std::string_view fileName;
  Mutation mutate;
  void (*use)(const Trial &);

  /// Returns if each step ends in a result, or in one line that names a file. Anything that it
  /// throws is a finding.
  void run(std::string_view input) const;
};

std::span<const Target> allTargets();
/// Throws an Error that lists the names.
const Target &targetNamed(std::string_view name);

} // namespace quantlens::fuzz
